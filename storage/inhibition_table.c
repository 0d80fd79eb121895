#include "storage/inhibition_table.h"

#include "storage/blobs.h"

#define SELECT_INHIBITIONS                                                                         \
    "SELECT row, coalesce(first_row, row), ttl_us, deadline_us, boot, record, checksum FROM "      \
    "inhibitions "

Rows *inhibition_table_rows_in_force(struct sql *sql)
{
    return SQL_QUERY(sql, SELECT_INHIBITIONS "WHERE ended_version IS NULL ORDER BY 2");
}

Rows *inhibition_table_row(struct sql *sql, int64_t row)
{
    return SQL_QUERY(sql, SELECT_INHIBITIONS "WHERE row = ?", SQL_INT(row));
}

bool inhibition_table_next(struct sql *sql, Rows *rows, ProtobufCAllocator *allocator,
                           struct inhibition_record *record)
{
    if (!sql_next(sql, rows))
        return false;
    *record = (struct inhibition_record){
        sqlite3_column_int64(rows, 0),
        sqlite3_column_int64(rows, 1),
        sqlite3_column_int64(rows, 2),
        sqlite3_column_int64(rows, 3),
        sql_text(rows, 4),
        blob_decode(sql, rows, 5, &enad__v1__inhibition__descriptor, allocator)};
    return !sql->failure;
}

void inhibition_table_list_in_force(struct sql *sql, GArray *rows)
{
    sql_collect(sql, SQL_QUERY(sql, "SELECT row FROM inhibitions WHERE ended_version IS NULL"),
                rows);
}

int64_t inhibition_table_last_row(struct sql *sql)
{
    return SQL_RUN(sql, "SELECT seq FROM sqlite_sequence WHERE name = 'inhibitions'");
}

bool inhibition_table_insert(struct sql *sql, const struct inhibition_record *record)
{
    const Enad__V1__Inhibition *inhibition = record->inhibition;
    g_auto(Blob) blob = blob_encode(&inhibition->base);
    SQL_RUN(sql,
            "INSERT OR IGNORE INTO inhibitions VALUES (?1, nullif(?2, ?1), ?, ?, ?, ?, ?, ?, ?, ?, "
            "?, ?, NULL, NULL)",
            SQL_INT(record->row), SQL_INT(record->first_row), SQL_INT(inhibition->id),
            SQL_TEXT(inhibition->node), SQL_TEXT(inhibition->reason),
            SQL_INT(inhibition->created_us), SQL_NONZERO(inhibition->expires_us), SQL_CHECKED(blob),
            SQL_NONZERO(record->ttl_us), SQL_NONZERO(record->deadline_us), SQL_TEXT(record->boot));
    return sqlite3_changes(sql->connection) > 0;
}

void inhibition_table_end(struct sql *sql, int64_t row, uint64_t version, int64_t time_us)
{
    SQL_RUN(sql, "UPDATE inhibitions SET ended_version = ?, ended_us = ? WHERE row = ?",
            SQL_INT(version), SQL_INT(time_us), SQL_INT(row));
}

void inhibition_table_prune(struct sql *sql, uint64_t version, int64_t time_us)
{
    SQL_RUN(sql, "DELETE FROM inhibitions WHERE ended_version <= ? AND ended_us < ?",
            SQL_INT(version), SQL_INT(time_us));
}
