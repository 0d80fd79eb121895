#include "daemon/writer/episodes/revisions.h"

#include <inttypes.h>

#include "daemon/writer/episodes/episodes.h"
#include "proto/contract.h"

static void append(struct catalog *catalog, struct revision revision)
{
    catalog_append(catalog, TABLE_REVISIONS, NULL, g_memdup2(&revision, sizeof(revision)));
}

void revisions_load(struct writer *writer)
{
    struct sql *sql = &writer->sql;
    uint32_t bound = catalog_sizes(writer->working.catalog).of[TABLE_ANNOTATIONS];
    g_autoptr(Rows) rows = revision_table_rows(sql);
    for (struct revision_record row; revision_table_next(sql, rows, &row);) {
        if (MAX(row.before, row.after) < bound)
            append(writer->working.catalog,
                   (struct revision){row.version, row.sequence, row.before, row.after});
        else
            sql_damaged(sql, "a revision is malformed");
    }
    if (!sql->failure)
        working_copy_apply_revisions(&writer->working, 1);
}

static bool revise(struct catalog *catalog, const Enad__V1__AnnotateEpisodesRequest *request,
                   struct revision *revision, GError **error)
{
    const struct annotation *old = catalog_annotation(catalog, revision->before);
    g_autoptr(GArray) tags = id_array_new();
    for (uint32_t i = 0; i < old->tag_count; i++) {
        size_t removal = 0;
        while (removal < request->n_remove_tags &&
               catalog_find(catalog, TABLE_TAGS, request->remove_tags[removal]) != old->tags[i])
            removal++;
        if (removal == request->n_remove_tags)
            id_array_add(tags, old->tags[i]);
    }
    for (size_t i = 0; i < request->n_add_tags; i++)
        id_array_add(tags, catalog_add_name(catalog, TABLE_TAGS, request->add_tags[i]));
    id_array_make_set(tags);
    double rating = old->rating;
    if (request->rated_case == ENAD__V1__ANNOTATE_EPISODES_REQUEST__RATED_RATING)
        rating = request->rating;
    else if (request->rated_case && request->clear_rating)
        rating = NAN;
    revision->after = catalog_add_annotation(catalog, ids_of(tags), rating);
    return check_count("tags of an episode", tags->len, MAX_EPISODE_TAGS, error) &&
           catalog_check_limits(catalog, error);
}

/* Adds the episode's revision to the catalog, if it changes anything. */
static bool plan_revision(struct writer *writer, const Enad__V1__AnnotateEpisodesRequest *request,
                          uint64_t sequence, GError **error)
{
    struct revision revision = {writer->working.version.number + 1, sequence,
                                episode_table_annotation(&writer->sql, sequence), 0};
    if (!revise(writer->working.catalog, request, &revision, error))
        return false;
    if (revision.after != revision.before)
        append(writer->working.catalog, revision);
    return true;
}

static void insert(struct sql *sql, const struct revision *revision)
{
    revision_table_insert(sql, (struct revision_record){revision->version, revision->sequence,
                                                        revision->before, revision->after});
}

bool revisions_annotate(struct writer *writer, const Enad__V1__AnnotateEpisodesRequest *request,
                        uint32_t *changed, GError **error)
{
    g_autoptr(GArray) sequences = sequences_new();
    for (size_t i = 0; i < request->n_episode_ids; i++) {
        uint64_t sequence = episodes_find_id(writer, request->episode_ids[i]);
        if (!sequence)
            return FAIL(error, NOT_FOUND, "no episode has the ID %" PRIu64,
                        request->episode_ids[i]);
        g_array_append_val(sequences, sequence);
    }
    sequences_make_set(sequences);
    struct catalog *catalog = writer->working.catalog;
    struct catalog_sizes before = catalog_sizes(catalog);
    for (uint32_t i = 0; i < sequences->len; i++) {
        if (!plan_revision(writer, request, g_array_index(sequences, uint64_t, i), error)) {
            catalog_truncate(catalog, before);
            return false;
        }
    }
    uint32_t first = before.of[TABLE_REVISIONS];
    *changed = catalog_sizes(catalog).of[TABLE_REVISIONS] - first;
    writer->working.version.number += *changed > 0;
    for (uint32_t id = first; id < first + *changed; id++) {
        const struct revision *revision = catalog_entry(catalog, TABLE_REVISIONS, id);
        insert(&writer->sql, revision);
        writer_announce(writer,
                        (struct edit){EDIT_RETAG, .sequence = revision->sequence,
                                      .before = revision->before, .after = revision->after});
    }
    return true;
}

bool revisions_add(struct writer *writer, uint64_t sequence, uint32_t before, uint32_t after,
                   GError **error)
{
    struct revision revision = {writer->working.version.number + 1, sequence, before, after};
    append(writer->working.catalog, revision);
    if (!catalog_check_limits(writer->working.catalog, error))
        return false;
    insert(&writer->sql, &revision);
    writer->working.version.number++;
    return true;
}
