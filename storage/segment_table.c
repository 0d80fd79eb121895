#include "storage/segment_table.h"

#include "proto/contract.h"
#include "storage/checksum.h"

Rows *segment_table_rows(struct sql *sql)
{
    return SQL_QUERY(sql, "SELECT first_sequence, checksum FROM w_segments ORDER BY 1");
}

GBytes *segment_table_next(struct sql *sql, Rows *rows)
{
    /* As a column of the query, the bytes would be in memory twice. */
    sqlite3_blob *blob = NULL;
    if (!sql_next(sql, rows) ||
        !sql_check(sql, sqlite3_blob_open(sql->connection, "main", "w_segments", "columns",
                                          sqlite3_column_int64(rows, 0), false, &blob)))
        return NULL;
    size_t length = (size_t)sqlite3_blob_bytes(blob);
    g_autofree void *bytes = g_malloc(length);
    if (sql_check(sql, sqlite3_blob_read(blob, bytes, (int)length, 0)) &&
        checksum(bytes, length, 0) != sql_unsigned(rows, 1))
        segment_table_damaged(sql);
    sqlite3_blob_close(blob);
    return sql->failure ? NULL : g_bytes_new_take(g_steal_pointer(&bytes), length);
}

void segment_table_insert(struct sql *sql, uint64_t first, uint64_t last, GBytes *bytes)
{
    size_t length;
    const void *data = g_bytes_get_data(bytes, &length);
    SQL_RUN(sql, "INSERT INTO w_segments VALUES (?, ?, ?, ?)", SQL_INT(first), SQL_INT(last),
            SQL_INT(checksum(data, length, 0)), SQL_BLOB(data, length));
}

void segment_table_delete(struct sql *sql, uint64_t first, uint64_t last)
{
    SQL_RUN(sql, "DELETE FROM w_segments WHERE first_sequence BETWEEN ? AND ?", SQL_INT(first),
            SQL_INT(last));
}

uint64_t segment_table_count(struct sql *sql)
{
    return (uint64_t)SQL_RUN(sql, "SELECT count(*) FROM w_segments");
}

void segment_table_damaged(struct sql *sql)
{
    if (sql->failure)
        return;
    sql->cause = SQLITE_CORRUPT;
    (void)FAIL(&sql->failure, STORAGE,
               "the stored W is damaged: with enad stopped, have it rebuilt with sqlite3 FILE "
               "'DELETE FROM w_segments', or restore a backup");
}

void gap_table_insert(struct sql *sql, uint64_t first, uint64_t last)
{
    SQL_RUN(sql, "INSERT INTO w_gaps VALUES (?, ?)", SQL_INT(first), SQL_INT(last));
}

void gap_table_list(struct sql *sql, GArray *sequences)
{
    g_autoptr(Rows) rows =
        SQL_QUERY(sql, "SELECT first_sequence, min(last_sequence, imprints) FROM w_gaps, site "
                       "WHERE first_sequence > 0 ORDER BY 1");
    while (sql_next(sql, rows))
        for (int64_t sequence = sqlite3_column_int64(rows, 0);
             sequence <= sqlite3_column_int64(rows, 1); sequence++)
            g_array_append_val(sequences, sequence);
}

bool gap_table_is_empty(struct sql *sql)
{
    return !SQL_RUN(sql, "SELECT 1 FROM w_gaps LIMIT 1");
}

void gap_table_clear(struct sql *sql)
{
    SQL_RUN(sql, "DELETE FROM w_gaps");
}
