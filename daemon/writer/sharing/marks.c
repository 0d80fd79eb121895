#include "daemon/writer/sharing/marks.h"

#include "daemon/memory/codes.h"
#include "storage/sharing/imprint_tables.h"

bool marks_outranks(struct rank a, struct rank b)
{
    if (a.stamp != b.stamp)
        return a.stamp > b.stamp;
    return a.change.origin != b.change.origin ? a.change.origin > b.change.origin
                                              : a.change.position > b.change.position;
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

static void store(struct writer *writer, uint64_t origin, const Mark *mark, const char *item,
                  struct rank rival)
{
    struct sql *sql = &writer->sql;
    if (mark->kind_case == MARK_KIND(MAP) && rival.change.origin)
        ledger_note_stale(writer->ledger, rival.change);
    if (mark->kind_case == MARK_KIND(FORGOTTEN)) {
        writer->ledger->knows_waiting = false;
        ledger_note_all_stale(writer->ledger, waiting_table_delete(sql, mark->digest));
    }
    mark_table_write(sql, origin, mark, item);
}

bool marks_merge(struct writer *writer, uint64_t origin, const Mark *mark)
{
    if (mark->digest && mark->kind_case != MARK_KIND(FORGOTTEN) &&
        mark_table_marking(&writer->sql, mark->digest, NULL) == EPISODE_FORGOTTEN)
        return false;
    struct pool scratch = {0};
    const char *item = item_of(mark, &scratch);
    struct rank rival = mark_table_rank(&writer->sql, mark, item);
    bool wins = marks_outranks((struct rank){mark->stamp, {origin, mark->position}}, rival);
    if (wins)
        store(writer, origin, mark, item, rival);
    pool_clear(&scratch);
    return wins;
}

void marks_add(struct writer *writer, Mark mark)
{
    struct pool scratch = {0};
    const char *item = item_of(&mark, &scratch);
    struct rank rival = mark_table_rank(&writer->sql, &mark, item);
    /* What a database held before it joined gives way to whatever has been done since. Between two
     * copies of one database, the later has the higher version. */
    uint64_t now = writer->ledger->joining ? writer->memory->version.number
                                           : (uint64_t)MAX(g_get_real_time(), 0);
    mark.stamp = MAX(now, rival.stamp + 1);
    struct change change = ledger_next(writer->ledger, LANE_MEMORY);
    mark.position = change.position;
    store(writer, change.origin, &mark, item, rival);
    pool_clear(&scratch);
}
