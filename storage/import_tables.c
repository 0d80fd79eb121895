#include "storage/import_tables.h"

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
    *run =
        (struct forgotten_run){sql_unsigned(rows, 0), sql_unsigned(rows, 1), sql_unsigned(rows, 2)};
    return true;
}

bool forgotten_table_is_empty(struct sql *sql)
{
    return !SQL_RUN(sql, "SELECT 1 FROM forgotten_runs LIMIT 1");
}

void forgotten_table_clear(struct sql *sql)
{
    SQL_RUN(sql, "DELETE FROM forgotten_runs");
}
