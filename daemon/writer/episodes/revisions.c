#include "daemon/writer/episodes/revisions.h"

#include <inttypes.h>

#include "daemon/writer/episodes/episodes.h"
#include "daemon/writer/sharing/episode_marks.h"
#include "proto/contract.h"

static void append(struct catalog *catalog, struct revision revision)
{
    catalog_append(catalog, TABLE_REVISIONS, NULL, g_memdup2(&revision, sizeof(revision)));
}

void revisions_load(struct writer *writer)
{
    struct sql *sql = &writer->sql;
    uint32_t bound = catalog_sizes(writer->working.catalog).of[TABLE_ANNOTATIONS];
    g_autoptr(Rows) rows =
        SQL_QUERY(sql, "SELECT version, sequence, before, after FROM revisions ORDER BY version");
    while (sql_next(sql, rows)) {
        struct revision revision = {
            (uint64_t)sqlite3_column_int64(rows, 0), (uint64_t)sqlite3_column_int64(rows, 1),
            (uint32_t)sqlite3_column_int(rows, 2), (uint32_t)sqlite3_column_int(rows, 3)};
        if (MAX(revision.before, revision.after) < bound)
            append(writer->working.catalog, revision);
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
                                revisions_latest(writer, sequence), 0};
    if (!revise(writer->working.catalog, request, &revision, error))
        return false;
    if (revision.after != revision.before)
        append(writer->working.catalog, revision);
    return true;
}

static void insert(struct sql *sql, const struct revision *revision)
{
    SQL_RUN(sql, "INSERT INTO revisions VALUES (?, ?, ?, ?)", SQL_INT(revision->sequence),
            SQL_INT(revision->version), SQL_NONZERO(revision->before),
            SQL_NONZERO(revision->after));
    SQL_RUN(sql, "UPDATE episodes SET annotation = ? WHERE sequence = ?",
            SQL_NONZERO(revision->after), SQL_INT(revision->sequence));
}

static void share(struct writer *writer, uint32_t first, uint32_t count)
{
    const struct catalog *catalog = writer->working.catalog;
    /* A full set of tags may have been hiding others. */
    g_autoptr(GArray) were_full = sequences_new();
    for (uint32_t id = first; id < first + count; id++) {
        const struct revision *revision = catalog_entry(catalog, TABLE_REVISIONS, id);
        episode_marks_add(writer, revision->sequence, revision->before, revision->after);
        if (catalog_annotation(catalog, revision->before)->tag_count == MAX_EPISODE_TAGS)
            g_array_append_val(were_full, revision->sequence);
    }
    episode_marks_retag(writer, were_full);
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
    for (uint32_t i = 0; i < *changed; i++)
        insert(&writer->sql, catalog_entry(catalog, TABLE_REVISIONS, first + i));
    writer->working.version.number += *changed > 0;
    if (writer->ledger)
        share(writer, first, *changed);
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

uint32_t revisions_latest(struct writer *writer, uint64_t sequence)
{
    return (uint32_t)SQL_RUN(&writer->sql, "SELECT annotation FROM episodes WHERE sequence = ?",
                             SQL_INT(sequence));
}

int64_t revisions_original(struct writer *writer, uint64_t sequence)
{
    return SQL_RUN(&writer->sql,
                   "SELECT coalesce(before, 0) + 1 FROM revisions WHERE sequence = ? ORDER BY "
                   "version LIMIT 1",
                   SQL_INT(sequence)) -
           1;
}
