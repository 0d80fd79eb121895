#include "storage/decision_table.h"

#include "storage/blobs.h"

#define SELECT_HEADERS                                                                             \
    "SELECT first_ordinal, first_id, count, version, first_time_us, last_time_us, "                \
    "length(move_sets) + length(records) FROM decisions "

Rows *decision_table_rows(struct sql *sql, uint64_t below)
{
    return SQL_QUERY(sql, SELECT_HEADERS "WHERE first_ordinal < ? ORDER BY first_ordinal DESC",
                     SQL_INT(below));
}

bool decision_table_next(struct sql *sql, Rows *rows, struct block_header *header)
{
    if (!sql_next(sql, rows))
        return false;
    *header = (struct block_header){sql_unsigned(rows, 0),         sql_unsigned(rows, 1),
                                    sql_unsigned(rows, 2),         sql_unsigned(rows, 3),
                                    sqlite3_column_int64(rows, 4), sqlite3_column_int64(rows, 5),
                                    sql_unsigned(rows, 6)};
    return true;
}

bool decision_table_find_oldest(struct sql *sql, struct block_header *header)
{
    g_autoptr(Rows) rows = SQL_QUERY(sql, SELECT_HEADERS "ORDER BY first_ordinal");
    return decision_table_next(sql, rows, header);
}

bool decision_table_find_id(struct sql *sql, uint64_t id, struct block_header *header)
{
    g_autoptr(Rows) rows =
        SQL_QUERY(sql, SELECT_HEADERS "WHERE first_id <= ? ORDER BY first_id DESC", SQL_INT(id));
    return decision_table_next(sql, rows, header) && id - header->first_id < header->count;
}

static uint64_t block_checksum(struct block_bytes bytes)
{
    return checksum(bytes.records.data, bytes.records.len,
                    checksum(bytes.move_sets.data, bytes.move_sets.len, 0));
}

static Blob copy_blob(Blob blob, ProtobufCAllocator *allocator)
{
    uint8_t *copy = allocator->alloc(allocator->allocator_data, blob.len);
    return (Blob){blob.len, blob.len ? memcpy(copy, blob.data, blob.len) : copy};
}

bool decision_table_read(struct sql *sql, uint64_t first_ordinal, ProtobufCAllocator *allocator,
                         struct block_contents *contents)
{
    g_autoptr(Rows) rows = SQL_QUERY(
        sql,
        "SELECT inhibitions, move_sets, records, checksum FROM decisions WHERE first_ordinal = ?",
        SQL_INT(first_ordinal));
    if (!sql_next(sql, rows))
        return false;
    contents->bytes = (struct block_bytes){copy_blob(blob_in_row(rows, 1), allocator),
                                           copy_blob(blob_in_row(rows, 2), allocator)};
    if (block_checksum(contents->bytes) != sql_unsigned(rows, 3) ||
        !number_list_parse(sql_text(rows, 0), allocator, &contents->inhibition_rows))
        sql_damaged(sql, "a decision is malformed");
    return !sql->failure;
}

void decision_table_insert(struct sql *sql, struct block_header header,
                           struct block_contents contents)
{
    struct block_bytes bytes = contents.bytes;
    SQL_RUN(sql, "INSERT INTO decisions VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            SQL_INT(header.first_ordinal), SQL_INT(header.first_id), SQL_INT(header.count),
            SQL_INT(header.version), SQL_INT(header.first_time_us), SQL_INT(header.last_time_us),
            SQL_NUMBERS(contents.inhibition_rows),
            SQL_BLOB(bytes.move_sets.data, bytes.move_sets.len),
            SQL_BLOB(bytes.records.data, bytes.records.len), SQL_INT(block_checksum(bytes)));
}

void decision_table_delete(struct sql *sql, uint64_t first_ordinal)
{
    SQL_RUN(sql, "DELETE FROM decisions WHERE first_ordinal = ?", SQL_INT(first_ordinal));
}
