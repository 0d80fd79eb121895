#include "daemon/writer/episodes/episodes.h"

#include "daemon/base/global_id.h"
#include "daemon/memory/codes.h"
#include "daemon/writer/episodes/key_index.h"
#include "daemon/writer/episodes/trajectories.h"
#include "proto/contract.h"
#include "storage/checksum.h"
#include "storage/site_tables.h"

struct episodes *episodes_new(struct sql *sql)
{
    struct episodes *episodes = g_new0(struct episodes, 1);
    episodes->next_id = global_id_draw();
    episodes->tidying = tidying_begin();
    episodes->key_seed = site_table_get(sql, COUNTER_KEY_SEED);
    return episodes;
}

void episodes_free(struct episodes *episodes)
{
    g_clear_pointer(&episodes->keys, key_index_free);
    g_free(episodes);
}

/* 0 is for no key. */
static uint32_t hash_key(const struct writer *writer, const char *key)
{
    uint32_t hash = (uint32_t)checksum(key, strlen(key), writer->episodes->key_seed);
    return *key ? MAX(hash, 1) : 0;
}

static struct key_index *key_index(struct writer *writer)
{
    if (!writer->episodes->keys)
        writer->episodes->keys = key_index_new(writer->working.segments);
    return writer->episodes->keys;
}

void sequences_make_set(GArray *sequences)
{
    g_array_sort(sequences, compare_u64);
    uint64_t *at = (uint64_t *)sequences->data;
    uint32_t count = 0;
    for (uint32_t i = 0; i < sequences->len; i++)
        if (count == 0 || at[i] != at[count - 1])
            at[count++] = at[i];
    g_array_set_size(sequences, count);
}

void episodes_with_key(struct writer *writer, const char *key, GArray *sequences)
{
    if (!*key)
        return;
    uint32_t first = sequences->len;
    key_index_find(key_index(writer), hash_key(writer, key), writer->working.version.imprints,
                   sequences);
    /* The index may still have episodes that are gone. */
    for (uint32_t i = sequences->len; i-- > first;)
        if (!episode_table_has_key(&writer->sql, g_array_index(sequences, uint64_t, i), key))
            g_array_remove_index(sequences, i);
}

uint64_t episodes_find_id(struct writer *writer, uint64_t id)
{
    uint64_t sequence = episode_table_find_id(&writer->sql, id);
    if (sequence)
        return sequence;
    g_autoptr(GArray) former = sequences_new();
    episode_table_with_id(&writer->sql, id, former);
    return former->len == 1 ? g_array_index(former, uint64_t, 0) : 0;
}

void episodes_insert(struct writer *writer, struct episode_row *row,
                     const Enad__V1__Episode *episode)
{
    int64_t *header = row->header.of;
    struct episode_record record = {
        .sequence = (uint64_t)header[COLUMN_SEQUENCE],
        .id = (uint64_t)header[COLUMN_ID],
        .start_us = header[COLUMN_START] + header[COLUMN_CLOCK_ERROR],
        .believed_us = header[COLUMN_CLOCK_ERROR] ? header[COLUMN_START] : 0,
        .annotation = (uint32_t)header[COLUMN_ANNOTATION],
        .key = episode->key,
        .author = episode->author,
        .robot = episode->robot,
        .nodes = {row->nodes.at, row->nodes.count},
        .action_names = {row->labels.at, row->labels.count},
        .microseconds = {row->microseconds, row->microseconds ? row_step_count(row) : 0},
    };
    episode_table_insert(&writer->sql, &record);
    if (record.believed_us)
        wrong_clocks_note(&writer->episodes->wrong_clocks, episode, record.start_us,
                          record.believed_us);
    int64_t *newest_us = &writer->working.version.newest_us;
    *newest_us = *newest_us ? MAX(*newest_us, header[COLUMN_START]) : header[COLUMN_START];
    header[COLUMN_KEY_HASH] = hash_key(writer, episode->key);
    key_index_add(key_index(writer), (uint32_t)header[COLUMN_KEY_HASH], record.sequence);
    working_copy_draft_episode(&writer->working, writer->transaction.draft, row);
}

/* Returns false at the end, and if the record does not fit the catalog. */
static bool next_row(struct writer *writer, Rows *rows, struct pool *pool,
                     struct episode_record *record, struct episode_row *row)
{
    if (!episode_table_next(&writer->sql, rows, pool_allocator(pool), record))
        return false;
    uint32_t timed_steps = record->microseconds.count;
    int64_t start_us = record->believed_us ? record->believed_us : record->start_us;
    *row = (struct episode_row){
        .header.of =
            {
                [COLUMN_SEQUENCE] = (int64_t)record->sequence,
                [COLUMN_ID] = (int64_t)record->id,
                [COLUMN_START] = start_us,
                [COLUMN_CLOCK_ERROR] = (int64_t)((uint64_t)record->start_us - (uint64_t)start_us),
                [COLUMN_ANNOTATION] = record->annotation,
                [COLUMN_KEY_HASH] = hash_key(writer, record->key),
            },
        .nodes = {record->nodes.at, record->nodes.count},
        .labels = {record->action_names.at, record->action_names.count},
        .microseconds = timed_steps ? record->microseconds.at : NULL,
    };
    struct catalog_sizes sizes = catalog_sizes(writer->working.catalog);
    bool valid = record->annotation < sizes.of[TABLE_ANNOTATIONS] &&
                 ids_are_within(row->nodes, 1, sizes.of[TABLE_NODES]) &&
                 ids_are_within(row->labels, 0, sizes.of[TABLE_LABELS]) && row->nodes.count > 0 &&
                 row->labels.count <= row->nodes.count &&
                 (row->labels.count == 0 || row->labels.count == row_step_count(row)) &&
                 (timed_steps == 0 || timed_steps == row_step_count(row));
    if (!valid)
        sql_damaged(&writer->sql, "an episode is malformed");
    return valid;
}

static char **name_all(const struct catalog *catalog, enum table table, struct ids ids,
                       struct pool *pool, size_t *count)
{
    char **names = POOL_ARRAY(pool, char *, ids.count);
    for (*count = 0; *count < ids.count; (*count)++)
        names[*count] = catalog_name(catalog, table, ids.at[*count]);
    return names;
}

static void describe_times(const struct episode_row *row, struct pool *pool,
                           Enad__V1__Episode *episode)
{
    episode->n_seconds = row->microseconds ? row_step_count(row) : 0;
    episode->seconds = POOL_ARRAY(pool, double, episode->n_seconds);
    episode->untimed_steps = POOL_ARRAY(pool, uint32_t, episode->n_seconds);
    for (uint32_t step = 0; step < episode->n_seconds; step++) {
        episode->seconds[step] = (double)MAX(row->microseconds[step], 0) / G_USEC_PER_SEC;
        if (row->microseconds[step] < 0)
            episode->untimed_steps[episode->n_untimed_steps++] = step;
    }
}

static void describe_codes(struct catalog *catalog, struct ids nodes, struct pool *pool,
                           Enad__V1__Episode *episode)
{
    struct catalog_sizes sizes = catalog_sizes(catalog);
    Enad__V1__Code **codes = POOL_ARRAY(pool, Enad__V1__Code *, nodes.count);
    size_t bytes = 0;
    for (uint32_t i = 0; i < nodes.count; i++) {
        codes[i] = code_of_node(catalog, sizes, nodes.at[i], pool);
        /* An episode that was given by the names of coded nodes may be too long to spell out. */
        if (!codes[i] || (bytes += enad__v1__code__get_packed_size(codes[i])) > MAX_EPISODE_BYTES)
            return;
    }
    episode->codes = codes;
    episode->n_codes = nodes.count;
}

void episodes_describe_annotation(struct writer *writer, uint32_t annotation, struct pool *pool,
                                  Enad__V1__Episode *episode)
{
    episode->tags = catalog_tag_names(writer->working.catalog, annotation, pool, &episode->n_tags);
    double rating = catalog_annotation(writer->working.catalog, annotation)->rating;
    episode->rated_case =
        isnan(rating) ? ENAD__V1__EPISODE__RATED__NOT_SET : ENAD__V1__EPISODE__RATED_RATING;
    episode->rating = isnan(rating) ? 0 : rating;
}

Enad__V1__Episode *episodes_read(struct writer *writer, uint64_t sequence, struct pool *pool)
{
    g_autoptr(Rows) rows = episode_table_rows(&writer->sql, sequence, sequence);
    struct episode_record record;
    struct episode_row row;
    if (!next_row(writer, rows, pool, &record, &row)) {
        sql_damaged(&writer->sql, "an episode is missing");
        return NULL;
    }
    const struct catalog *catalog = writer->working.catalog;
    Enad__V1__Episode *episode = NEW_MESSAGE(pool, Episode, episode);
    episode->id = record.id;
    episode->key = pool_strdup(pool, record.key);
    episode->author = pool_strdup(pool, record.author);
    episode->robot = pool_strdup(pool, record.robot);
    episode->start_time_us = record.start_us;
    episode->believed_start_time_us = record.believed_us;
    episode->nodes = name_all(catalog, TABLE_NODES, row.nodes, pool, &episode->n_nodes);
    episode->actions = name_all(catalog, TABLE_LABELS, row.labels, pool, &episode->n_actions);
    episode->ends_unknown = row.labels.count == row.nodes.count;
    episodes_describe_annotation(writer, record.annotation, pool, episode);
    describe_times(&row, pool, episode);
    describe_codes(writer->working.catalog, row.nodes, pool, episode);
    trajectories_restore(writer, sequence, pool, episode);
    return episode;
}

static void match_annotation(struct writer *writer, struct episode stored, struct episode_row *row)
{
    int64_t *header = row->header.of;
    int64_t annotation = (int64_t)episode_get(stored, COLUMN_ANNOTATION);
    if (annotation != header[COLUMN_ANNOTATION] &&
        revision_table_original(&writer->sql, (uint64_t)header[COLUMN_SEQUENCE]) >= 0)
        header[COLUMN_ANNOTATION] = annotation;
}

/* Returns the number of episodes. `stored` may be NULL. */
static uint64_t draft_range(struct writer *writer, uint64_t first, uint64_t last,
                            const struct segment *stored, struct draft *draft)
{
    g_autoptr(Rows) rows = episode_table_rows(&writer->sql, first, last);
    uint64_t count = 0;
    struct pool scratch = {0};
    struct episode_record record;
    for (struct episode_row row; next_row(writer, rows, &scratch, &record, &row); count++) {
        if (stored && count < stored->episode_count)
            match_annotation(writer, (struct episode){stored, (uint32_t)count}, &row);
        working_copy_draft_episode(&writer->working, draft, &row);
        pool_clear(&scratch);
    }
    pool_clear(&scratch);
    return count;
}

uint64_t episodes_replay(struct writer *writer, uint64_t sequence)
{
    struct draft *draft = draft_new();
    uint64_t count = draft_range(writer, sequence + 1, INT64_MAX, NULL, draft);
    working_copy_add_draft(&writer->working, draft);
    return count;
}

GPtrArray *episodes_rebuild(struct writer *writer, const struct segment *stored)
{
    struct draft *draft = draft_new();
    draft_range(writer, segment_first_sequence(stored), segment_last_sequence(stored), stored,
                draft);
    return draft_finish(draft);
}
