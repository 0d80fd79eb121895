#include "daemon/writer/sharing/episode_marks.h"

#include "daemon/writer/episodes/episodes.h"
#include "daemon/writer/episodes/imports.h"
#include "daemon/writer/episodes/removal.h"
#include "daemon/writer/episodes/revisions.h"
#include "daemon/writer/sharing/shared_imprints.h"
#include "proto/contract.h"

static struct ids tags_of(const struct annotation *annotation)
{
    return (struct ids){annotation->tags, annotation->tag_count};
}

static void mark_tags(struct writer *writer, Mark mark, struct ids tags, struct ids except)
{
    FOR_EACH_ID (tag, tags) {
        mark.tag = catalog_name(writer->working.catalog, TABLE_TAGS, tag);
        if (!id_set_has(except, tag))
            marks_add(writer, mark);
    }
}

void episode_marks_add(struct writer *writer, uint64_t sequence, uint32_t before, uint32_t after)
{
    const struct annotation *old = catalog_annotation(writer->working.catalog, before);
    const struct annotation *new = catalog_annotation(writer->working.catalog, after);
    Mark mark = MARK_OF(TAG, .digest = imprint_table_digest(&writer->sql, sequence),
                        .episode_id = episode_table_id(&writer->sql, sequence));
    mark_tags(writer, mark, tags_of(new), tags_of(old));
    mark.removed = true;
    mark_tags(writer, mark, tags_of(old), tags_of(new));
    mark.kind_case = MARK_KIND(RATING);
    mark.removed = isnan(new->rating);
    mark.rating = mark.removed ? 0 : new->rating;
    if (mark.removed ? !isnan(old->rating) : old->rating != new->rating)
        marks_add(writer, mark);
    /* A full set of tags may have been hiding others. */
    if (old->tag_count == MAX_EPISODE_TAGS)
        episode_marks_retag(writer, sequence);
}

void episode_marks_follow(struct writer *writer, const GPtrArray *marks, GArray *marked)
{
    g_autoptr(GArray) found = sequences_new();
    g_autoptr(GHashTable) missing = g_hash_table_new(NULL, NULL);
    for (uint32_t i = 0; i < marks->len; i++) {
        const Mark *mark = marks->pdata[i];
        if (mark->run_identity)
            imports_keep_out(writer, mark->episode_id,
                             (struct forgotten_run){mark->run_identity, mark->run_steps,
                                                    mark->run_digest, mark->forgotten_steps});
        uint64_t sequence = shared_imprints_find(writer, mark->digest, mark->episode_id, "");
        if (sequence)
            g_array_append_val(found, sequence);
        else
            g_hash_table_add(missing, GSIZE_TO_POINTER(mark->digest));
    }
    /* These came before their episodes, or from a gateway that knew them by other IDs. */
    imprint_table_search(&writer->sql, missing, found);
    sequences_make_set(found);
    g_autoptr(GArray) forgotten = sequences_new();
    for (uint32_t i = 0; i < found->len; i++) {
        uint64_t sequence = g_array_index(found, uint64_t, i);
        bool gone = mark_table_marking(&writer->sql, imprint_table_digest(&writer->sql, sequence),
                                       NULL) == EPISODE_FORGOTTEN;
        g_array_append_val(gone ? forgotten : marked, sequence);
        if (gone)
            shared_imprints_drop(writer, sequence);
    }
    if (forgotten->len)
        removal_add(writer, (const uint64_t *)forgotten->data, forgotten->len);
}

static int by_name(const void *left, const void *right, void *catalog)
{
    return strcmp(catalog_name(catalog, TABLE_TAGS, *(const uint32_t *)left),
                  catalog_name(catalog, TABLE_TAGS, *(const uint32_t *)right));
}

static void set_tag(struct catalog *catalog, GArray *tags, const Mark *mark)
{
    if (!mark->removed) {
        id_array_add(tags, catalog_add_name(catalog, TABLE_TAGS, mark->tag));
        return;
    }
    uint32_t tag = catalog_find(catalog, TABLE_TAGS, mark->tag);
    for (uint32_t i = tags->len; i-- > 0;)
        if (g_array_index(tags, uint32_t, i) == tag)
            g_array_remove_index_fast(tags, i);
}

static uint32_t apply_marks(struct writer *writer, uint64_t digest, uint32_t original,
                            GError **error)
{
    struct catalog *catalog = writer->working.catalog;
    const struct annotation *base = catalog_annotation(catalog, original);
    g_autoptr(GArray) tags = g_array_append_vals(id_array_new(), base->tags, base->tag_count);
    double rating = base->rating;
    struct pool scratch = {0};
    g_autoptr(Rows) rows = mark_table_rows_of_episode(&writer->sql, digest);
    for (const Mark *mark;
         (mark = mark_table_next(&writer->sql, rows, pool_allocator(&scratch)));) {
        if (mark->kind_case == MARK_KIND(RATING))
            rating = mark->removed ? NAN : mark->rating;
        else if (mark->kind_case == MARK_KIND(TAG) && catalog_check_limits(catalog, NULL))
            set_tag(catalog, tags, mark);
    }
    pool_clear(&scratch);
    id_array_make_set(tags);
    /* Several gateways together can add more tags than any one would. */
    if (tags->len > MAX_EPISODE_TAGS) {
        g_array_sort_with_data(tags, by_name, catalog);
        id_array_make_set(g_array_set_size(tags, MAX_EPISODE_TAGS));
    }
    uint32_t annotation = catalog_add_annotation(catalog, ids_of(tags), rating);
    catalog_check_limits(catalog, error);
    return annotation;
}

void episode_marks_retag(struct writer *writer, uint64_t sequence)
{
    uint64_t digest = imprint_table_digest(&writer->sql, sequence);
    if (!digest)
        return;
    struct catalog *catalog = writer->working.catalog;
    struct catalog_sizes sizes = catalog_sizes(catalog);
    uint32_t before = episode_table_annotation(&writer->sql, sequence);
    int64_t original = revision_table_original(&writer->sql, sequence);
    g_autoptr(GError) error = NULL;
    uint32_t after =
        apply_marks(writer, digest, original < 0 ? before : (uint32_t)original, &error);
    if (error || (after != before && !revisions_add(writer, sequence, before, after, &error))) {
        catalog_truncate(catalog, sizes);
        ledger_refuse(writer->ledger, error->message);
    }
}

void episode_marks_retag_all(struct writer *writer, GArray *sequences)
{
    sequences_make_set(sequences);
    for (uint32_t i = 0; i < sequences->len; i++)
        episode_marks_retag(writer, g_array_index(sequences, uint64_t, i));
}
