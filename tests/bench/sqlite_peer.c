/* sqlite_peer FILE BATCH: stores the workload on standard input with a row per visit, as durably as
 * enad does, and prints the seconds that took. */
#include <sqlite3.h>
#include <stdlib.h>

#include "tests/bench/runs.h"

static sqlite3 *database;

static void execute(const char *sql)
{
    if (sqlite3_exec(database, sql, NULL, NULL, NULL) != SQLITE_OK)
        g_error("%s", sqlite3_errmsg(database));
}

static void insert(sqlite3_stmt *statement, const int64_t *values)
{
    for (int i = 0; i < sqlite3_bind_parameter_count(statement); i++)
        sqlite3_bind_int64(statement, i + 1, values[i]);
    if (sqlite3_step(statement) != SQLITE_DONE)
        g_error("%s", sqlite3_errmsg(database));
    sqlite3_reset(statement);
}

int main(int argc, char **argv)
{
    if (argc != 3 || sqlite3_open(argv[1], &database) != SQLITE_OK)
        g_error("usage: sqlite_peer FILE BATCH");
    execute("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA cache_size = -65536;"
            "CREATE TABLE episodes (id INTEGER PRIMARY KEY, start, shift, load, robot);"
            "CREATE TABLE visits (episode, position, node, milliseconds, PRIMARY KEY (episode, "
            "position)) WITHOUT ROWID;"
            "CREATE INDEX visits_by_node ON visits (node)");
    sqlite3_stmt *episodes;
    sqlite3_stmt *visits;
    sqlite3_prepare_v2(database, "INSERT INTO episodes VALUES (?, ?, ?, ?, ?)", -1, &episodes,
                       NULL);
    sqlite3_prepare_v2(database, "INSERT INTO visits VALUES (?, ?, ?, ?)", -1, &visits, NULL);
    unsigned long batch = strtoul(argv[2], NULL, 10);
    static struct run run;
    int64_t start = g_get_monotonic_time();
    execute("BEGIN");
    for (unsigned long count = 1; read_run(stdin, &run); count++) {
        insert(episodes,
               (int64_t[]){run.number, run_start_seconds(&run), run.shift, run.load, run.robot});
        for (uint32_t i = 0; i < run.visits; i++)
            insert(visits, (int64_t[]){run.number, i, run.nodes[i], run.milliseconds[i]});
        if (count % batch == 0)
            execute("COMMIT; BEGIN");
    }
    execute("COMMIT");
    printf("%f\n", (double)(g_get_monotonic_time() - start) / G_USEC_PER_SEC);
    sqlite3_finalize(episodes);
    sqlite3_finalize(visits);
    return sqlite3_close(database) != SQLITE_OK;
}
