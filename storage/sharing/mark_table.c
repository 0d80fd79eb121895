#include "storage/sharing/mark_table.h"

#include "storage/blobs.h"

#define SELECT_MARKS "SELECT mark, checksum FROM marks "

Rows *mark_table_rows(struct sql *sql)
{
    return SQL_QUERY(sql, SELECT_MARKS);
}

Rows *mark_table_rows_of_episode(struct sql *sql, uint64_t digest)
{
    return SQL_QUERY(sql, SELECT_MARKS "WHERE digest = ?", SQL_INT(digest));
}

Rows *mark_table_rows_of_kind(struct sql *sql, Enad__Sharing__Mark__KindCase kind)
{
    return SQL_QUERY(sql,
                     SELECT_MARKS "WHERE digest = 0 AND kind = ? "
                                  "ORDER BY stamp DESC, origin DESC, position DESC",
                     SQL_INT(kind));
}

Mark *mark_table_next(struct sql *sql, Rows *rows, ProtobufCAllocator *allocator)
{
    return sql_next(sql, rows)
               ? blob_decode(sql, rows, 0, &enad__sharing__mark__descriptor, allocator)
               : NULL;
}

struct rank mark_table_rank(struct sql *sql, const Mark *mark, const char *item)
{
    g_autoptr(Rows) rows =
        SQL_QUERY(sql,
                  "SELECT stamp, origin, position FROM marks "
                  "WHERE digest = ? AND kind = ? AND item = coalesce(?, '')",
                  SQL_INT(mark->digest), SQL_INT(mark->kind_case), SQL_TEXT(item));
    return sql_next(sql, rows) ? (struct rank){sql_unsigned(rows, 0), change_in_row(rows, 1)}
                               : (struct rank){0};
}

enum episode_marking mark_table_marking(struct sql *sql, uint64_t digest, struct change *forgetting)
{
    g_autoptr(Rows) rows = SQL_QUERY(
        sql, "SELECT kind, origin, position FROM marks WHERE digest = ?", SQL_INT(digest));
    if (!sql_next(sql, rows))
        return EPISODE_UNMARKED;
    if (forgetting)
        *forgetting = change_in_row(rows, 1);
    return sqlite3_column_int(rows, 0) == MARK_KIND(FORGOTTEN) ? EPISODE_FORGOTTEN
                                                               : EPISODE_RETAGGED;
}

void mark_table_write(struct sql *sql, uint64_t origin, const Mark *mark, const char *item)
{
    if (mark->kind_case == MARK_KIND(FORGOTTEN))
        SQL_RUN(sql, "DELETE FROM marks WHERE digest = ?", SQL_INT(mark->digest));
    g_auto(Blob) blob = blob_encode(&mark->base);
    SQL_RUN(sql, "INSERT OR REPLACE INTO marks VALUES (?, ?, coalesce(?, ''), ?, ?, ?, ?, ?)",
            SQL_INT(mark->digest), SQL_INT(mark->kind_case), SQL_TEXT(item), SQL_INT(mark->stamp),
            SQL_INT(origin), SQL_INT(mark->position), SQL_CHECKED(blob));
}
