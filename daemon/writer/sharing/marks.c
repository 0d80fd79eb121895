#include "daemon/writer/sharing/marks.h"

#include "daemon/memory/codes.h"
#include "daemon/writer/documents.h"
#include "storage/checksum.h"

bool outranks(struct rank a, struct rank b)
{
    if (a.stamp != b.stamp)
        return a.stamp > b.stamp;
    return a.change.origin != b.change.origin ? a.change.origin > b.change.origin
                                              : a.change.position > b.change.position;
}

struct rank rank_in_row(Rows *rows, int column)
{
    return (struct rank){sql_unsigned(rows, column),
                         {sql_unsigned(rows, column + 1), sql_unsigned(rows, column + 2)}};
}

static const char *item_of(const Mark *mark, struct pool *pool)
{
    switch (mark->kind_case) {
    case MARK_KIND(TAG):
        return mark->tag;
    case MARK_KIND(RENAME):
        return mark->rename->node;
    case MARK_KIND(ATTRIBUTE):
        return pool_printf(pool, "%zu %s %s", strlen(mark->attribute->name), mark->attribute->name,
                           mark->attribute->node);
    case MARK_KIND(CODE):
        return code_name(mark->code, pool);
    default:
        return "";
    }
}

/* All zeros if there is no mark on the same thing. */
static struct rank rank_of_rival(struct sql *sql, const Mark *mark, const char *item)
{
    g_autoptr(Rows) rows =
        SQL_QUERY(sql,
                  "SELECT stamp, origin, position FROM marks "
                  "WHERE digest = ? AND kind = ? AND item = coalesce(?, '')",
                  SQL_INT(mark->digest), SQL_INT(mark->kind_case), SQL_TEXT(item));
    return sql_next(sql, rows) ? rank_in_row(rows, 0) : (struct rank){0};
}

static void store(struct writer *writer, uint64_t origin, const Mark *mark, const char *item,
                  struct rank rival, struct pool *pool)
{
    struct sql *sql = &writer->sql;
    if (mark->kind_case == MARK_KIND(MAP) && rival.change.origin)
        ledger_note_stale(writer->ledger, rival.change);
    if (mark->kind_case == MARK_KIND(FORGOTTEN)) {
        SQL_RUN(sql, "DELETE FROM marks WHERE digest = ?", SQL_INT(mark->digest));
        writer->ledger->knows_waiting = false;
        ledger_note_stale_rows(
            writer,
            SQL_QUERY(sql, "DELETE FROM waiting_claims WHERE digest = ? RETURNING origin, position",
                      SQL_INT(mark->digest)));
    }
    ProtobufCBinaryData bytes = pool_pack(pool, &mark->base);
    SQL_RUN(sql, "INSERT OR REPLACE INTO marks VALUES (?, ?, coalesce(?, ''), ?, ?, ?, ?, ?)",
            SQL_INT(mark->digest), SQL_INT(mark->kind_case), SQL_TEXT(item), SQL_INT(mark->stamp),
            SQL_INT(origin), SQL_INT(mark->position), SQL_BLOB(bytes.data, bytes.len),
            SQL_INT(checksum(bytes.data, bytes.len, 0)));
}

bool marks_merge(struct writer *writer, uint64_t origin, const Mark *mark)
{
    if (mark->digest && mark->kind_case != MARK_KIND(FORGOTTEN) &&
        marks_fate(&writer->sql, mark->digest, NULL) == FORGOTTEN)
        return false;
    struct pool scratch = {0};
    const char *item = item_of(mark, &scratch);
    struct rank rival = rank_of_rival(&writer->sql, mark, item);
    bool wins = outranks((struct rank){mark->stamp, {origin, mark->position}}, rival);
    if (wins)
        store(writer, origin, mark, item, rival, &scratch);
    pool_clear(&scratch);
    return wins;
}

void marks_add(struct writer *writer, Mark mark)
{
    if (!writer->ledger)
        return;
    struct pool scratch = {0};
    const char *item = item_of(&mark, &scratch);
    struct rank rival = rank_of_rival(&writer->sql, &mark, item);
    /* What a database held before it joined gives way to whatever has been done since. Between two
     * copies of one database, the later has the higher version. */
    uint64_t now =
        writer->joining ? writer->memory->version.number : (uint64_t)MAX(g_get_real_time(), 0);
    mark.stamp = MAX(now, rival.stamp + 1);
    struct change change = ledger_next(writer->ledger, LANE_MEMORY);
    mark.position = change.position;
    store(writer, change.origin, &mark, item, rival, &scratch);
    pool_clear(&scratch);
}

Rows *marks_of_episode(struct sql *sql, uint64_t digest)
{
    return SQL_QUERY(sql, "SELECT mark, checksum FROM marks WHERE digest = ?", SQL_INT(digest));
}

Rows *marks_of_kind(struct sql *sql, Enad__Sharing__Mark__KindCase kind)
{
    return SQL_QUERY(sql,
                     "SELECT mark, checksum FROM marks WHERE digest = 0 AND kind = ? "
                     "ORDER BY stamp DESC, origin DESC, position DESC",
                     SQL_INT(kind));
}

Mark *marks_next(struct sql *sql, Rows *rows, struct pool *pool)
{
    return sql_next(sql, rows)
               ? column_message(sql, rows, 0, &enad__sharing__mark__descriptor, pool)
               : NULL;
}

enum fate marks_fate(struct sql *sql, uint64_t digest, struct change *forgetting)
{
    /* A forgotten episode has no other mark. */
    g_autoptr(Rows) rows = SQL_QUERY(
        sql, "SELECT kind, stamp, origin, position FROM marks WHERE digest = ?", SQL_INT(digest));
    if (!sql_next(sql, rows))
        return UNMARKED;
    if (forgetting)
        *forgetting = rank_in_row(rows, 1).change;
    return sqlite3_column_int(rows, 0) == MARK_KIND(FORGOTTEN) ? FORGOTTEN : RETAGGED;
}
