#include "daemon/writer/check.h"

#include "daemon/writer/decisions/decisions.h"
#include "daemon/writer/episodes/episodes.h"
#include "daemon/writer/episodes/stored_w.h"
#include "storage/schema.h"
#include "storage/segment_table.h"
#include "storage/sharing/imprint_tables.h"
#include "storage/sharing/mark_table.h"
#include "storage/site_tables.h"

/* Reading a message verifies it. */
static void read_poses_and_marks(struct sql *sql)
{
    struct pool scratch = {0};
    g_autoptr(GArray) sequences = sequences_new();
    trajectory_table_list(sql, sequences);
    for (uint32_t i = 0; i < sequences->len; i++) {
        trajectory_table_poses(sql, g_array_index(sequences, uint64_t, i),
                               pool_allocator(&scratch));
        pool_clear(&scratch);
    }
    g_autoptr(Rows) rows = mark_table_rows(sql);
    while (mark_table_next(sql, rows, pool_allocator(&scratch)))
        pool_clear(&scratch);
    pool_clear(&scratch);
}

bool check_database(const char *path, const atomic_bool *abandoned, struct pool *pool,
                    Enad__V1__CheckResponse *response, GError **error)
{
    struct writer copy = {.lock_file = -1};
    struct sql *sql = &copy.sql;
    if (sql_open_snapshot(sql, path))
        sql_stop_when(sql, abandoned);
    schema_check_fully(sql);
    writer_load(&copy, 0, stored_w_check);
    episode_table_check(sql);
    imprint_table_check(sql);
    read_poses_and_marks(sql);
    response->decisions = decisions_check(&copy);
    response->episodes = site_table_get(sql, COUNTER_EPISODES);
    response->w_segments = segment_table_count(sql);
    if (sql_found_damage(sql))
        response->damage = pool_strdup(pool, sql->failure->message);
    bool concluded = sql_found_damage(sql) || sql_finish(sql, error);
    writer_close(&copy);
    return concluded;
}
