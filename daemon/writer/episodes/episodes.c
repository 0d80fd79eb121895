#include "daemon/writer/episodes/episodes.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "daemon/memory/codes.h"
#include "daemon/writer/episodes/revisions.h"
#include "daemon/writer/episodes/trajectories.h"
#include "daemon/writer/number_list.h"
#include "proto/contract.h"

#define FIELDS "sequence, id, start_time_us, annotation, key, nodes, actions, microseconds, author"
#define SELECT_EPISODES "SELECT " FIELDS " FROM episodes "

enum {
    KEY_FIELD = 4,
    NODES_FIELD,
    ACTIONS_FIELD,
    MICROSECONDS_FIELD,
    AUTHOR_FIELD,
    FIELD_COUNT
};

/* Starting a statement costs as much as inserting a row. OR FAIL spares it a journal of its own,
 * since any failure takes back the whole transaction. */
#define INSERT_EPISODES "INSERT OR FAIL INTO episodes (" FIELDS ") VALUES "
#define ONE_ROW "(?, ?, ?, ?, ?, ?, ?, ?, ?)"
#define FOUR(rows) rows "," rows "," rows "," rows

enum {
    ROWS_PER_INSERT = 16
};

/* 0 is for no key. */
static uint32_t hash_key(const struct writer *writer, const char *key)
{
    uint32_t hash = (uint32_t)XXH3_64bits_withSeed(key, strlen(key), writer->key_seed);
    return *key ? MAX(hash, 1) : 0;
}

static struct key_index *key_index(struct writer *writer)
{
    if (!writer->keys)
        writer->keys = key_index_new(writer->working.segments);
    return writer->keys;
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

void episodes_prefetch_key(struct writer *writer, const char *key)
{
    if (*key)
        key_index_prefetch(key_index(writer), hash_key(writer, key));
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
        if (!SQL_RUN(&writer->sql, "SELECT key = ? FROM episodes WHERE sequence = ?", SQL_TEXT(key),
                     SQL_INT(g_array_index(sequences, uint64_t, i))))
            g_array_remove_index(sequences, i);
}

void episodes_with_id(struct writer *writer, uint64_t id, GArray *sequences)
{
    if (id)
        sql_collect(&writer->sql,
                    SQL_QUERY(&writer->sql,
                              "SELECT sequence FROM episodes WHERE id = ?1 "
                              "UNION ALL SELECT sequence FROM former_ids WHERE id = ?1",
                              SQL_INT(id)),
                    sequences);
}

uint64_t episodes_find_own_id(struct writer *writer, uint64_t id)
{
    return (uint64_t)SQL_RUN(&writer->sql, "SELECT sequence FROM episodes WHERE id = ?",
                             SQL_INT(id));
}

uint64_t episodes_find_id(struct writer *writer, uint64_t id)
{
    uint64_t sequence = episodes_find_own_id(writer, id);
    if (sequence)
        return sequence;
    return (uint64_t)SQL_RUN(
        &writer->sql,
        "SELECT min(sequence) FROM former_ids WHERE id = ? GROUP BY id HAVING count(*) = 1",
        SQL_INT(id));
}

uint64_t episodes_id(struct writer *writer, uint64_t sequence)
{
    return (uint64_t)SQL_RUN(&writer->sql, "SELECT id FROM episodes WHERE sequence = ?",
                             SQL_INT(sequence));
}

static void describe_row(const struct new_episode *new, GString *scratch, struct pool *pool,
                         struct sql_value *fields)
{
    const struct episode_row *row = &new->row;
    const int64_t *header = row->header.of;
    fields[0] = SQL_INT(header[COLUMN_SEQUENCE]);
    fields[1] = SQL_INT(header[COLUMN_ID]);
    fields[2] = SQL_INT(header[COLUMN_START]);
    fields[3] = SQL_NONZERO(header[COLUMN_ANNOTATION]);
    fields[KEY_FIELD] = SQL_TEXT(new->episode->key);
    struct row_texts texts = new->has_names ? new->texts : format_row(row, scratch, pool);
    fields[NODES_FIELD] = SQL_TEXT(texts.nodes);
    fields[ACTIONS_FIELD] = SQL_TEXT(texts.actions);
    fields[MICROSECONDS_FIELD] = SQL_TEXT(texts.microseconds);
    fields[AUTHOR_FIELD] = SQL_TEXT(new->episode->author);
}

void episodes_insert(struct writer *writer, struct new_episode *episodes, size_t count)
{
    size_t most_moves = 0;
    for (size_t i = 0; i < count; i++)
        most_moves += 1 + row_step_count(&episodes[i].row);
    draft_reserve(writer->draft, most_moves);
    for (size_t i = 0; i < count; i++) {
        int64_t *header = episodes[i].row.header.of;
        header[COLUMN_KEY_HASH] = hash_key(writer, episodes[i].episode->key);
        if (header[COLUMN_KEY_HASH])
            key_index_add(key_index(writer), (uint32_t)header[COLUMN_KEY_HASH],
                          (uint64_t)header[COLUMN_SEQUENCE]);
        working_copy_draft_episode(&writer->working, writer->draft, &episodes[i].row);
    }
    g_autoptr(GString) scratch = g_string_new(NULL);
    for (size_t done = 0, rows; done < count; done += rows) {
        rows = count - done < ROWS_PER_INSERT ? 1 : ROWS_PER_INSERT;
        struct pool texts = {0};
        struct sql_value values[ROWS_PER_INSERT * FIELD_COUNT + 1];
        for (size_t i = 0; i < rows; i++)
            describe_row(&episodes[done + i], scratch, &texts, values + i * FIELD_COUNT);
        values[rows * FIELD_COUNT] = (struct sql_value){0};
        const char *statement =
            rows == 1 ? INSERT_EPISODES ONE_ROW : INSERT_EPISODES FOUR(FOUR(ONE_ROW));
        sql_run(&writer->sql, sql_query(&writer->sql, statement, values));
        pool_clear(&texts);
    }
}

static bool parse_row(struct writer *writer, Rows *rows, struct pool *pool, struct episode_row *row)
{
    *row = (struct episode_row){0};
    for (int column = 0; column < KEY_FIELD; column++)
        row->header.of[column] = sqlite3_column_int64(rows, column);
    row->header.of[COLUMN_KEY_HASH] = hash_key(writer, sql_text(rows, KEY_FIELD));
    struct catalog_sizes sizes = catalog_sizes(writer->working.catalog);
    int64_t *microseconds;
    size_t timed_steps;
    bool valid =
        (uint64_t)row->header.of[COLUMN_ANNOTATION] < sizes.of[TABLE_ANNOTATIONS] &&
        parse_ids(sql_text(rows, NODES_FIELD), 1, sizes.of[TABLE_NODES], pool, &row->nodes) &&
        parse_ids(sql_text(rows, ACTIONS_FIELD), 0, sizes.of[TABLE_LABELS], pool, &row->labels) &&
        parse_numbers(sql_text(rows, MICROSECONDS_FIELD), pool, &microseconds, &timed_steps) &&
        row->nodes.count > 0 && row->labels.count <= row->nodes.count &&
        (row->labels.count == 0 || row->labels.count == row_step_count(row)) &&
        (timed_steps == 0 || timed_steps == row_step_count(row));
    if (!valid) {
        sql_damaged(&writer->sql, "an episode is malformed");
        return false;
    }
    row->microseconds = timed_steps ? microseconds : NULL;
    return true;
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
    g_autoptr(Rows) rows =
        SQL_QUERY(&writer->sql, SELECT_EPISODES "WHERE sequence = ?", SQL_INT(sequence));
    struct episode_row row;
    if (!sql_next(&writer->sql, rows) || !parse_row(writer, rows, pool, &row)) {
        sql_damaged(&writer->sql, "an episode is missing");
        return NULL;
    }
    const struct catalog *catalog = writer->working.catalog;
    Enad__V1__Episode *episode = NEW_MESSAGE(pool, Episode, episode);
    episode->id = (uint64_t)row.header.of[COLUMN_ID];
    episode->key = pool_strdup(pool, sql_text(rows, KEY_FIELD));
    episode->author = pool_strdup(pool, sql_text(rows, AUTHOR_FIELD));
    episode->start_time_us = row.header.of[COLUMN_START];
    episode->nodes = name_all(catalog, TABLE_NODES, row.nodes, pool, &episode->n_nodes);
    episode->actions = name_all(catalog, TABLE_LABELS, row.labels, pool, &episode->n_actions);
    episode->ends_unknown = row.labels.count == row.nodes.count;
    episodes_describe_annotation(writer, (uint32_t)row.header.of[COLUMN_ANNOTATION], pool, episode);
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
        revisions_original(writer, (uint64_t)header[COLUMN_SEQUENCE]) >= 0)
        header[COLUMN_ANNOTATION] = annotation;
}

/* Returns the number of episodes. `stored` may be NULL. */
static uint64_t draft_range(struct writer *writer, uint64_t first, uint64_t last,
                            const struct segment *stored, struct draft *draft)
{
    g_autoptr(Rows) rows =
        SQL_QUERY(&writer->sql, SELECT_EPISODES "WHERE sequence BETWEEN ? AND ? ORDER BY sequence",
                  SQL_INT(first), SQL_INT(last));
    uint64_t count = 0;
    for (; sql_next(&writer->sql, rows); count++) {
        struct pool pool = {0};
        struct episode_row row;
        if (parse_row(writer, rows, &pool, &row)) {
            if (stored && count < stored->episode_count)
                match_annotation(writer, (struct episode){stored, (uint32_t)count}, &row);
            working_copy_draft_episode(&writer->working, draft, &row);
        }
        pool_clear(&pool);
    }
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
