#include "storage/decisions.h"

#include <inttypes.h>

#include "proto/contract.h"
#include "storage/inhibitions.h"
#include "storage/number_list.h"

enum {
    /* Huge requests shorten the log instead of filling the disk. */
    MAX_MEAN_DECISION_BYTES = 2048,
    MIN_LOG_BYTES = 64 << 20,
    /* Lowering the bound trims the log bit by bit, without one long transaction. */
    MAX_BLOCKS_DELETED = 16,
    BLOCKS_BETWEEN_PRUNES = 256,
};

void decisions_load(struct database *database)
{
    struct sql *sql = &database->sql;
    g_autoptr(Rows) rows = SQL_QUERY(sql, "SELECT (SELECT min(first_ordinal) FROM decisions), "
                                          "first_ordinal + count, "
                                          "(SELECT decision_bytes FROM site) "
                                          "FROM decisions ORDER BY first_ordinal DESC LIMIT 1");
    if (sql_next(sql, rows))
        database->decisions = (struct decision_bounds){(uint64_t)sqlite3_column_int64(rows, 0),
                                                       (uint64_t)sqlite3_column_int64(rows, 1),
                                                       (uint64_t)sqlite3_column_int64(rows, 2), 0};
}

static bool delete_oldest_if_surplus(struct database *database)
{
    struct sql *sql = &database->sql;
    struct decision_bounds *bounds = &database->decisions;
    g_autoptr(Rows) rows = SQL_QUERY(
        sql, "SELECT count, length(records), version FROM decisions WHERE first_ordinal = ?",
        SQL_INT(bounds->first));
    if (!sql_next(sql, rows))
        return false;
    uint64_t after = bounds->first + (uint64_t)sqlite3_column_int64(rows, 0);
    uint64_t bytes = (uint64_t)sqlite3_column_int64(rows, 1);
    uint64_t version = (uint64_t)sqlite3_column_int64(rows, 2);
    sqlite3_reset(rows);
    uint64_t max_bytes = MAX(MIN_LOG_BYTES, database->max_decisions * MAX_MEAN_DECISION_BYTES);
    if (bounds->next - after < database->max_decisions && bounds->bytes <= max_bytes)
        return false;
    SQL_RUN(sql, "DELETE FROM decisions WHERE first_ordinal = ?", SQL_INT(bounds->first));
    bounds->first = after;
    bounds->bytes -= bytes;
    if (bounds->blocks_deleted++ % BLOCKS_BETWEEN_PRUNES == 0)
        inhibitions_prune(database, version);
    return true;
}

void decisions_append(struct database *database, const struct decision_block *block)
{
    const struct closures *closures = block->closures;
    g_autofree int64_t *ids = g_new(int64_t, closures->count + 1);
    for (uint32_t i = 0; i < closures->count; i++)
        ids[i] = (int64_t)closures->at[i].record->id;
    g_autoptr(GString) text = g_string_new(NULL);
    SQL_RUN(&database->sql, "INSERT INTO decisions VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
            SQL_INT(database->decisions.next), SQL_INT(block->first_id), SQL_INT(block->count),
            SQL_INT(block->version), SQL_INT(block->first_time_us), SQL_INT(block->last_time_us),
            SQL_TEXT(format_numbers(text, ids, closures->count)),
            SQL_BLOB(block->records->data, block->records->len));
    database->decisions.next += block->count;
    database->decisions.bytes += block->records->len;
    for (int i = 0; i < MAX_BLOCKS_DELETED && delete_oldest_if_surplus(database);)
        i++;
    SQL_RUN(&database->sql, "UPDATE site SET decision_bytes = ?",
            SQL_INT(database->decisions.bytes));
}

static Enad__V1__Decision *unpack_record(const uint8_t *records, size_t size, uint64_t index,
                                         struct arena *arena)
{
    for (size_t at = 0; size - at >= sizeof(uint32_t); index--) {
        uint32_t length;
        memcpy(&length, records + at, sizeof(length));
        at += sizeof(length);
        if (length > size - at)
            break;
        if (index == 0)
            return arena_unpack(arena, &enad__v1__decision__descriptor, records + at, length, NULL);
        at += length;
    }
    return NULL;
}

bool decisions_read(struct database *database, uint64_t id, struct arena *arena,
                    Enad__V1__Decision **decision, struct closures **closures, GError **error)
{
    struct sql *sql = &database->sql;
    g_autoptr(Rows) rows =
        SQL_QUERY(sql,
                  "SELECT ?1 - first_id, count, first_ordinal, inhibitions, records "
                  "FROM decisions WHERE first_id <= ?1 ORDER BY first_id DESC LIMIT 1",
                  SQL_INT(id));
    bool found = sql_next(sql, rows);
    uint64_t index = found ? (uint64_t)sqlite3_column_int64(rows, 0) : 0;
    if (!found || index >= (uint64_t)sqlite3_column_int64(rows, 1) ||
        (uint64_t)sqlite3_column_int64(rows, 2) + index + database->max_decisions <
            database->decisions.next)
        return FAIL(error, NOT_FOUND,
                    "decision %" PRIu64 " is not in the log: it is too old, or was not made here",
                    id);

    const uint8_t *records = sqlite3_column_blob(rows, 4);
    *decision = unpack_record(records, (size_t)sqlite3_column_bytes(rows, 4), index, arena);
    int64_t *ids;
    size_t count;
    if (*decision && (*decision)->request && (*decision)->response && (*decision)->memory &&
        parse_numbers(sql_text(rows, 3), arena, &ids, &count))
        *closures = inhibitions_read(database, ids, count);
    else
        sql_damaged(sql, "a decision is malformed");
    return true;
}
