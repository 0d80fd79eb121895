#include "daemon/writer/decisions/decisions.h"

#include <inttypes.h>

#include "daemon/writer/inhibitions/stored_inhibitions.h"
#include "daemon/writer/number_list.h"
#include "proto/contract.h"
#include "storage/checksum.h"

#define SELECT_BLOCKS                                                                              \
    "SELECT first_id, count, first_ordinal, inhibitions, move_sets, records, checksum "            \
    "FROM decisions "

enum {
    /* Huge requests shorten the log instead of filling the disk. */
    MAX_MEAN_DECISION_BYTES = 2048,
    MIN_LOG_BYTES = 64 << 20,
    /* Lowering the bound trims the log bit by bit, without one long transaction. */
    MAX_BLOCKS_DELETED = 16,
    BLOCKS_BETWEEN_PRUNES = 256,
    MAX_HELD_BYTES = 16 << 20,
    /* What a held block takes beside its contents, roughly. */
    HELD_BLOCK_OVERHEAD = 512,
    MAX_BLOCKS_STORED_AT_ONCE = 16,
    MAX_SEARCH_US = 4000,
    INHIBITIONS_FIELD = 3,
    MOVE_SETS_FIELD,
    RECORDS_FIELD,
    CHECKSUM_FIELD,
};

static uint64_t block_checksum(struct block_bytes bytes)
{
    return checksum(bytes.records.data, bytes.records.len,
                    checksum(bytes.move_sets.data, bytes.move_sets.len, 0));
}

void decisions_load(struct writer *writer)
{
    struct sql *sql = &writer->sql;
    g_autoptr(Rows) rows = SQL_QUERY(sql, "SELECT (SELECT min(first_ordinal) FROM decisions), "
                                          "first_ordinal + count, "
                                          "(SELECT decision_bytes FROM site) "
                                          "FROM decisions ORDER BY first_ordinal DESC LIMIT 1");
    if (sql_next(sql, rows))
        writer->decisions = (struct decision_bounds){(uint64_t)sqlite3_column_int64(rows, 0),
                                                     (uint64_t)sqlite3_column_int64(rows, 1),
                                                     (uint64_t)sqlite3_column_int64(rows, 2), 0};
}

static bool delete_oldest_if_surplus(struct writer *writer)
{
    struct sql *sql = &writer->sql;
    struct decision_bounds *bounds = &writer->decisions;
    g_autoptr(Rows) rows = SQL_QUERY(sql,
                                     "SELECT count, length(move_sets) + length(records), version "
                                     "FROM decisions WHERE first_ordinal = ?",
                                     SQL_INT(bounds->first));
    if (!sql_next(sql, rows))
        return false;
    uint64_t after = bounds->first + (uint64_t)sqlite3_column_int64(rows, 0);
    uint64_t bytes = (uint64_t)sqlite3_column_int64(rows, 1);
    uint64_t version = (uint64_t)sqlite3_column_int64(rows, 2);
    sqlite3_reset(rows);
    uint64_t max_bytes = MAX(MIN_LOG_BYTES, writer->max_decisions * MAX_MEAN_DECISION_BYTES);
    if (bounds->next - after < writer->max_decisions && bounds->bytes <= max_bytes)
        return false;
    SQL_RUN(sql, "DELETE FROM decisions WHERE first_ordinal = ?", SQL_INT(bounds->first));
    bounds->first = after;
    bounds->bytes -= bytes;
    if (bounds->blocks_deleted++ % BLOCKS_BETWEEN_PRUNES == 0)
        stored_inhibitions_prune(writer, version);
    return true;
}

static void insert_block(struct writer *writer, const struct decision_block *block)
{
    const struct closures *closures = block->closures;
    g_autofree int64_t *ids = g_new(int64_t, closures->count + 1);
    for (uint32_t i = 0; i < closures->count; i++)
        ids[i] = closures->at[i].inhibition->row;
    stored_inhibitions_add_missing(writer, closures);
    struct block_bytes bytes = decision_block_contents(block);
    g_autoptr(GString) text = g_string_new(NULL);
    SQL_RUN(&writer->sql, "INSERT INTO decisions VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            SQL_INT(writer->decisions.next), SQL_INT(block->first_id), SQL_INT(block->count),
            SQL_INT(block->version), SQL_INT(block->first_time_us), SQL_INT(block->last_time_us),
            SQL_TEXT(format_numbers(text, ids, closures->count)),
            SQL_BLOB(bytes.move_sets.data, bytes.move_sets.len),
            SQL_BLOB(bytes.records.data, bytes.records.len), SQL_INT(block_checksum(bytes)));
    writer->decisions.next += block->count;
    writer->decisions.bytes += decision_block_bytes(block);
    for (int i = 0; i < MAX_BLOCKS_DELETED && delete_oldest_if_surplus(writer);)
        i++;
    SQL_RUN(&writer->sql, "UPDATE site SET decision_bytes = ?", SQL_INT(writer->decisions.bytes));
}

static size_t held_size(const struct decision_block *block)
{
    return decision_block_bytes(block) + HELD_BLOCK_OVERHEAD +
           block->closures->count * sizeof(struct closure);
}

/* Returns the number of its decisions. */
static uint32_t drop_oldest_held(struct writer *writer)
{
    g_autofree struct decision_block *block = g_queue_pop_head(&writer->held_blocks);
    writer->held_bytes -= held_size(block);
    writer->held_decisions -= block->count;
    decision_block_clear(block);
    return block->count;
}

void decisions_append(struct writer *writer, const struct decision_block *block)
{
    const struct decision_block *last_held = g_queue_peek_tail(&writer->held_blocks);
    writer->needs_no_disk = true;
    if (!writer->diskless && !last_held) {
        insert_block(writer, block);
        return;
    }
    /* The first run of this job may have held it already. */
    if (last_held && last_held->first_id >= block->first_id)
        return;
    g_queue_push_tail(&writer->held_blocks, decision_block_copy(block));
    writer->held_bytes += held_size(block);
    writer->held_decisions += block->count;
    while (writer->held_bytes > MAX_HELD_BYTES)
        writer->decisions_lost += drop_oldest_held(writer);
}

bool decisions_store_held(struct writer *writer)
{
    uint32_t count = MIN(writer->held_blocks.length, MAX_BLOCKS_STORED_AT_ONCE);
    writer_begin(writer);
    for (uint32_t i = 0; i < count; i++)
        insert_block(writer, g_queue_peek_nth(&writer->held_blocks, i));
    if (!writer_commit(writer, NULL))
        return false;
    while (count-- > 0)
        drop_oldest_held(writer);
    return true;
}

void decisions_drop_held(struct writer *writer)
{
    while (writer->held_blocks.length)
        drop_oldest_held(writer);
}

static ProtobufCBinaryData column_bytes(Rows *rows, int column)
{
    uint8_t *data = (uint8_t *)sqlite3_column_blob(rows, column);
    return (ProtobufCBinaryData){(size_t)sqlite3_column_bytes(rows, column), data};
}

static bool read_block(Rows *rows, struct block_bytes *bytes)
{
    *bytes = (struct block_bytes){column_bytes(rows, MOVE_SETS_FIELD),
                                  column_bytes(rows, RECORDS_FIELD)};
    return block_checksum(*bytes) == (uint64_t)sqlite3_column_int64(rows, CHECKSUM_FIELD);
}

static bool unpack_row(struct writer *writer, Rows *rows, uint64_t index, struct pool *pool,
                       struct past_decision *past)
{
    struct block_bytes bytes;
    uint32_t move_count = catalog_sizes(writer->working.catalog).of[TABLE_MOVES];
    int64_t *ids;
    size_t count;
    if (!read_block(rows, &bytes) || !decision_block_unpack(bytes, index, move_count, pool, past) ||
        !parse_numbers(sql_text(rows, INHIBITIONS_FIELD), pool, &ids, &count)) {
        sql_damaged(&writer->sql, "a decision is malformed");
        return false;
    }
    past->closures = stored_inhibitions_read(writer, ids, count);
    return true;
}

static bool read_held(struct writer *writer, uint64_t id, struct pool *pool,
                      struct past_decision *past)
{
    for (const GList *link = writer->held_blocks.head; link; link = link->next) {
        const struct decision_block *block = link->data;
        if (id - block->first_id >= block->count)
            continue;
        past->closures = closures_ref(block->closures);
        return decision_block_unpack(decision_block_contents(block), id - block->first_id,
                                     UINT32_MAX, pool, past);
    }
    return false;
}

static bool read_stored(struct writer *writer, uint64_t id, struct pool *pool,
                        struct past_decision *past)
{
    g_autoptr(Rows) rows =
        SQL_QUERY(&writer->sql, SELECT_BLOCKS "WHERE first_id <= ? ORDER BY first_id DESC LIMIT 1",
                  SQL_INT(id));
    if (!sql_next(&writer->sql, rows))
        return false;
    uint64_t index = id - (uint64_t)sqlite3_column_int64(rows, 0);
    uint64_t ordinal = (uint64_t)sqlite3_column_int64(rows, 2) + index;
    return index < (uint64_t)sqlite3_column_int64(rows, 1) &&
           ordinal + writer->max_decisions >= writer->decisions.next &&
           unpack_row(writer, rows, index, pool, past);
}

bool decisions_read(struct writer *writer, uint64_t id, struct pool *pool,
                    struct past_decision *past, GError **error)
{
    if (!read_held(writer, id, pool, past) && !read_stored(writer, id, pool, past))
        return FAIL(error, NOT_FOUND,
                    "decision %" PRIu64 " is not in the log: it is too old, or was not made here",
                    id);
    past->decision->response->decision_id = id;
    return true;
}

static void search_stored(struct writer *writer, uint64_t first_ordinal, uint64_t oldest,
                          struct decision_search *search)
{
    g_autoptr(Rows) rows =
        SQL_QUERY(&writer->sql, SELECT_BLOCKS "WHERE first_ordinal = ?", SQL_INT(first_ordinal));
    struct block_bytes bytes;
    if (!sql_next(&writer->sql, rows))
        return;
    if (read_block(rows, &bytes))
        decision_search_block(search,
                              (struct searched_block){(uint64_t)sqlite3_column_int64(rows, 0),
                                                      first_ordinal, bytes.records},
                              oldest);
    else
        sql_damaged(&writer->sql, "a decision is malformed");
}

bool decisions_search(struct writer *writer, struct decision_search *search)
{
    int64_t deadline = g_get_monotonic_time() + MAX_SEARCH_US;
    uint64_t ordinal = writer->decisions.next + writer->held_decisions;
    uint64_t oldest = ordinal - decisions_kept(writer);
    search->below = MIN(search->below, ordinal);
    for (const GList *link = writer->held_blocks.tail; link; link = link->prev) {
        const struct decision_block *block = link->data;
        ordinal -= block->count;
        if (ordinal >= search->below)
            continue;
        decision_search_block(search,
                              (struct searched_block){block->first_id, ordinal,
                                                      decision_block_contents(block).records},
                              oldest);
        if (search->count == search->room || g_get_monotonic_time() > deadline)
            return search->below > oldest;
    }
    /* The clock may have been set back, so the order of the blocks says nothing of their times. */
    g_autoptr(Rows) rows =
        SQL_QUERY(&writer->sql,
                  "SELECT first_ordinal, last_time_us >= ? AND first_time_us < ? FROM decisions "
                  "WHERE first_ordinal < ? ORDER BY first_ordinal DESC",
                  SQL_INT(search->since_us), SQL_INT(search->before_us), SQL_INT(search->below));
    while (search->below > oldest && sql_next(&writer->sql, rows)) {
        ordinal = (uint64_t)sqlite3_column_int64(rows, 0);
        if (sqlite3_column_int(rows, 1))
            search_stored(writer, ordinal, oldest, search);
        else
            search->below = ordinal;
        if (search->count == search->room || g_get_monotonic_time() > deadline)
            return search->below > oldest;
    }
    return false;
}

uint64_t decisions_check(struct writer *writer)
{
    uint64_t total = 0;
    g_autoptr(Rows) rows = SQL_QUERY(&writer->sql, SELECT_BLOCKS);
    while (sql_next(&writer->sql, rows)) {
        uint64_t count = (uint64_t)sqlite3_column_int64(rows, 1);
        struct pool pool = {0};
        struct past_decision last = {0};
        if (unpack_row(writer, rows, count - 1, &pool, &last))
            closures_unref(last.closures);
        pool_clear(&pool);
        total += count;
    }
    return total;
}
