#include "storage/sharing/stream_tables.h"

Rows *stream_table_rows(struct sql *sql)
{
    return SQL_QUERY(
        sql, "SELECT id, domain, lane, anchor_ns, sequence, time_ns FROM streams ORDER BY id");
}

bool stream_table_next(struct sql *sql, Rows *rows, struct stream_record *record)
{
    if (!sql_next(sql, rows))
        return false;
    *record = (struct stream_record){
        sqlite3_column_int64(rows, 0),
        sql_text(rows, 1),
        sqlite3_column_int(rows, 2),
        {sqlite3_column_int64(rows, 3), sql_unsigned(rows, 4), sqlite3_column_int64(rows, 5)}};
    return true;
}

void stream_table_write(struct sql *sql, struct stream_record record)
{
    SQL_RUN(sql, "INSERT OR REPLACE INTO streams VALUES (?, ?, ?, ?, ?, ?)", SQL_INT(record.id),
            SQL_TEXT(record.domain), SQL_INT(record.lane), SQL_INT(record.bookmark.anchor_ns),
            SQL_INT(record.bookmark.sequence), SQL_INT(record.bookmark.time_ns));
}

Rows *span_table_rows(struct sql *sql, struct span_set set)
{
    return SQL_QUERY(sql, "SELECT origin, first, last FROM spans WHERE stream = ? AND kind = ?",
                     SQL_INT(set.stream), SQL_TEXT(set.kind));
}

bool span_table_next(struct sql *sql, Rows *rows, struct span *span)
{
    if (!sql_next(sql, rows))
        return false;
    *span = (struct span){sql_unsigned(rows, 0), sql_unsigned(rows, 1), sql_unsigned(rows, 2)};
    if (span->first == 0 || span->first > span->last || span->last > INT64_MAX)
        sql_damaged(sql, "a span of changes is malformed");
    return !sql->failure;
}

void span_table_insert(struct sql *sql, struct span_set set, struct span span)
{
    SQL_RUN(sql, "INSERT INTO spans VALUES (?, ?, ?, ?, ?)", SQL_INT(set.stream),
            SQL_TEXT(set.kind), SQL_INT(span.origin), SQL_INT(span.first), SQL_INT(span.last));
}

void span_table_delete(struct sql *sql, struct span_set set, uint64_t origin)
{
    SQL_RUN(sql, "DELETE FROM spans WHERE stream = ? AND kind = ? AND origin = ?",
            SQL_INT(set.stream), SQL_TEXT(set.kind), SQL_INT(origin));
}
