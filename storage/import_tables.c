#include "storage/import_tables.h"

#include "storage/checksum.h"

void unfinished_table_insert(struct sql *sql, uint64_t sequence, uint64_t log_bytes,
                             uint64_t digest)
{
    SQL_RUN(sql, "INSERT INTO unfinished_lines VALUES (?, ?, ?)", SQL_INT(sequence),
            SQL_INT(log_bytes), SQL_INT(digest));
}

Rows *unfinished_table_rows(struct sql *sql, uint32_t limit)
{
    return SQL_QUERY(sql,
                     "SELECT id, log_bytes, digest FROM unfinished_lines CROSS JOIN episodes "
                     "USING (sequence) ORDER BY unfinished_lines.sequence DESC LIMIT ?",
                     SQL_INT(limit));
}

bool unfinished_table_next(struct sql *sql, Rows *rows, struct unfinished_record *record)
{
    if (!sql_next(sql, rows))
        return false;
    *record = (struct unfinished_record){sql_unsigned(rows, 0), sql_unsigned(rows, 1),
                                         sql_unsigned(rows, 2)};
    return true;
}

void forgotten_table_insert(struct sql *sql, struct forgotten_run run)
{
    SQL_RUN(sql, "INSERT OR IGNORE INTO forgotten_runs VALUES (?, ?, ?)", SQL_INT(run.identity),
            SQL_INT(run.steps), SQL_INT(run.digest));
    if (!run.dated || run.dated->digests.len == 0)
        return;
    ProtobufCBinaryData digests = run.dated->digests;
    SQL_RUN(sql, "INSERT OR IGNORE INTO forgotten_steps VALUES (?, ?, ?, ?, ?)",
            SQL_INT(checksum(digests.data, digests.len, run.identity) >> 1),
            SQL_INT(run.dated->owner), SQL_INT(run.dated->first_us), SQL_INT(run.dated->last_us),
            SQL_BLOB(digests.data, digests.len));
}

Rows *forgotten_table_rows(struct sql *sql, uint64_t identity)
{
    return SQL_QUERY(sql, "SELECT identity, steps, digest FROM forgotten_runs WHERE identity = ?",
                     SQL_INT(identity));
}

bool forgotten_table_next(struct sql *sql, Rows *rows, struct forgotten_run *run)
{
    if (!sql_next(sql, rows))
        return false;
    *run = (struct forgotten_run){sql_unsigned(rows, 0), sql_unsigned(rows, 1),
                                  sql_unsigned(rows, 2), NULL};
    return true;
}

bool forgotten_table_is_empty(struct sql *sql)
{
    return !SQL_RUN(sql, "SELECT 1 FROM forgotten_runs LIMIT 1");
}

void forgotten_table_clear(struct sql *sql)
{
    SQL_RUN(sql, "DELETE FROM forgotten_runs");
    SQL_RUN(sql, "DELETE FROM forgotten_steps");
}

Rows *forgotten_steps_rows(struct sql *sql, int64_t since_us, int64_t before_us, uint64_t first_id)
{
    return SQL_QUERY(sql,
                     "SELECT id, owner, first_us, last_us, digests FROM forgotten_steps "
                     "WHERE last_us >= ? AND first_us < ? AND id >= ? ORDER BY id",
                     SQL_INT(since_us), SQL_INT(before_us), SQL_INT(first_id));
}

bool forgotten_steps_next(struct sql *sql, Rows *rows, uint64_t *id,
                          Enad__V1__ForgottenSteps *steps)
{
    if (!sql_next(sql, rows))
        return false;
    *id = sql_unsigned(rows, 0);
    enad__v1__forgotten_steps__init(steps);
    steps->owner = sql_unsigned(rows, 1);
    steps->first_us = sqlite3_column_int64(rows, 2);
    steps->last_us = sqlite3_column_int64(rows, 3);
    steps->digests.data = (uint8_t *)sqlite3_column_blob(rows, 4);
    steps->digests.len = (size_t)sqlite3_column_bytes(rows, 4);
    return true;
}
