#include "daemon/writer/check.h"

#include "daemon/writer/decisions/decisions.h"
#include "daemon/writer/documents.h"
#include "daemon/writer/episodes/stored_w.h"
#include "daemon/writer/sharing/marks.h"
#include "storage/schema.h"

enum {
    INSTRUCTIONS_BETWEEN_LOOKS = 1000
};

static int is_abandoned(void *abandoned)
{
    return atomic_load((atomic_bool *)abandoned);
}

static void check_references(struct sql *sql)
{
    if (SQL_RUN(sql, "SELECT episodes != (SELECT count(*) FROM episodes) OR "
                     "imprints < (SELECT max(sequence) FROM episodes) FROM site"))
        sql_damaged(sql, "the episodes are not those that the site table counts");
    if (SQL_RUN(sql, "SELECT 1 FROM (SELECT sequence, after, max(version) FROM revisions "
                     "GROUP BY sequence) LEFT JOIN episodes USING (sequence) "
                     "WHERE id IS NULL OR annotation IS NOT after LIMIT 1"))
        sql_damaged(sql, "an episode's tags are not those of its last revision");
}

static void check_trajectories(struct sql *sql)
{
    g_autoptr(Rows) rows = SQL_QUERY(
        sql,
        "SELECT poses, poses_checksum, id FROM trajectories LEFT JOIN episodes USING (sequence)");
    while (sql_next(sql, rows)) {
        struct pool pool = {0};
        if (!column_message(sql, rows, 0, &enad__v1__episode__descriptor, &pool) ||
            !sqlite3_column_int64(rows, 2))
            sql_damaged(sql, "a trajectory lacks its poses or its episode");
        pool_clear(&pool);
    }
}

static void check_sharing(struct sql *sql)
{
    if (SQL_RUN(sql, "SELECT episodes != (SELECT count(DISTINCT sequence) FROM claims) OR EXISTS "
                     "(SELECT * FROM claims WHERE sequence NOT IN (SELECT sequence FROM episodes)) "
                     "FROM site WHERE name IS NOT NULL"))
        sql_damaged(sql, "the episodes are not those that are shared");
    g_autoptr(Rows) rows = SQL_QUERY(sql, "SELECT mark, checksum FROM marks");
    struct pool pool = {0};
    while (marks_next(sql, rows, &pool))
        pool_clear(&pool);
    pool_clear(&pool);
}

bool check_database(const char *path, const atomic_bool *abandoned, struct pool *pool,
                    Enad__V1__CheckResponse *response, GError **error)
{
    struct writer copy = {.lock_file = -1};
    struct sql *sql = &copy.sql;
    working_copy_init(&copy.working);
    if (sql_open_snapshot(sql, path))
        sqlite3_progress_handler(sql->connection, INSTRUCTIONS_BETWEEN_LOOKS, is_abandoned,
                                 (void *)abandoned);
    schema_check_fully(sql);
    writer_load(&copy, stored_w_check);
    check_references(sql);
    check_trajectories(sql);
    check_sharing(sql);
    response->decisions = decisions_check(&copy);
    response->episodes = (uint64_t)SQL_RUN(sql, "SELECT episodes FROM site");
    response->w_segments = (uint64_t)SQL_RUN(sql, "SELECT count(*) FROM w_segments");
    if (sql_found_damage(sql))
        response->damage = pool_strdup(pool, sql->failure->message);
    bool concluded = sql_found_damage(sql) || sql_finish(sql, error);
    writer_close(&copy);
    return concluded;
}
