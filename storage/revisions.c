#include "storage/revisions.h"

#include <inttypes.h>

#include "proto/contract.h"
#include "storage/episodes.h"
#include "storage/sharing/episode_marks.h"

static void append(struct catalog *catalog, struct revision revision)
{
    catalog_append(catalog, TABLE_REVISIONS, NULL, g_memdup2(&revision, sizeof(revision)));
}

void revisions_load(struct database *database)
{
    struct sql *sql = &database->sql;
    uint32_t bound = catalog_sizes(database->head.catalog).of[TABLE_ANNOTATIONS];
    g_autoptr(Rows) rows =
        SQL_QUERY(sql, "SELECT version, sequence, before, after FROM revisions ORDER BY version");
    while (sql_next(sql, rows)) {
        struct revision revision = {
            (uint64_t)sqlite3_column_int64(rows, 0), (uint64_t)sqlite3_column_int64(rows, 1),
            (uint32_t)sqlite3_column_int(rows, 2), (uint32_t)sqlite3_column_int(rows, 3)};
        if (MAX(revision.before, revision.after) < bound)
            append(database->head.catalog, revision);
        else
            sql_damaged(sql, "a revision is malformed");
    }
    if (!sql->failure)
        head_apply_revisions(&database->head, 1);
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
static bool plan_revision(struct database *database,
                          const Enad__V1__AnnotateEpisodesRequest *request, uint64_t sequence,
                          GError **error)
{
    struct revision revision = {database->head.version.number + 1, sequence,
                                revisions_latest(database, sequence), 0};
    if (!revise(database->head.catalog, request, &revision, error))
        return false;
    if (revision.after != revision.before)
        append(database->head.catalog, revision);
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

static void share(struct database *database, uint32_t first, uint32_t count)
{
    const struct catalog *catalog = database->head.catalog;
    /* A full set of tags may have been hiding others. */
    g_autoptr(GArray) were_full = sequences_new();
    for (uint32_t id = first; id < first + count; id++) {
        const struct revision *revision = catalog_entry(catalog, TABLE_REVISIONS, id);
        episode_marks_add(database, revision->sequence, revision->before, revision->after);
        if (catalog_annotation(catalog, revision->before)->tag_count == MAX_EPISODE_TAGS)
            g_array_append_val(were_full, revision->sequence);
    }
    episode_marks_retag(database, were_full);
}

bool revisions_annotate(struct database *database, const Enad__V1__AnnotateEpisodesRequest *request,
                        uint32_t *changed, GError **error)
{
    g_autoptr(GArray) sequences = sequences_new();
    for (size_t i = 0; i < request->n_episode_ids; i++) {
        uint64_t sequence = episodes_find_id(database, request->episode_ids[i]);
        if (!sequence)
            return FAIL(error, NOT_FOUND, "no episode has the ID %" PRIu64,
                        request->episode_ids[i]);
        g_array_append_val(sequences, sequence);
    }
    sequences_make_set(sequences);
    struct catalog *catalog = database->head.catalog;
    struct catalog_sizes before = catalog_sizes(catalog);
    for (uint32_t i = 0; i < sequences->len; i++) {
        if (!plan_revision(database, request, g_array_index(sequences, uint64_t, i), error)) {
            catalog_truncate(catalog, before);
            return false;
        }
    }
    uint32_t first = before.of[TABLE_REVISIONS];
    *changed = catalog_sizes(catalog).of[TABLE_REVISIONS] - first;
    for (uint32_t i = 0; i < *changed; i++)
        insert(&database->sql, catalog_entry(catalog, TABLE_REVISIONS, first + i));
    database->head.version.number += *changed > 0;
    if (database->ledger)
        share(database, first, *changed);
    return true;
}

bool revisions_add(struct database *database, uint64_t sequence, uint32_t before, uint32_t after,
                   GError **error)
{
    struct revision revision = {database->head.version.number + 1, sequence, before, after};
    append(database->head.catalog, revision);
    if (!catalog_check_limits(database->head.catalog, error))
        return false;
    insert(&database->sql, &revision);
    database->head.version.number++;
    return true;
}

uint32_t revisions_latest(struct database *database, uint64_t sequence)
{
    return (uint32_t)SQL_RUN(&database->sql, "SELECT annotation FROM episodes WHERE sequence = ?",
                             SQL_INT(sequence));
}

int64_t revisions_original(struct database *database, uint64_t sequence)
{
    return SQL_RUN(&database->sql,
                   "SELECT coalesce(before, 0) + 1 FROM revisions WHERE sequence = ? ORDER BY "
                   "version LIMIT 1",
                   SQL_INT(sequence)) -
           1;
}
