#include "storage/sql.h"

#include <errno.h>

#include "proto/contract.h"

enum {
    BUSY_TIMEOUT_MS = 2000,
    LONG_LOG_PAGES = 1000,
    MAX_LOG_PAGES = 3000,
    INSTRUCTIONS_BETWEEN_LOOKS = 1000,
};

/* Counting its memory would cost SQLite a lock for each allocation. */
__attribute__((constructor)) static void configure_sqlite(void)
{
    sqlite3_config(SQLITE_CONFIG_MEMSTATUS, false);
}

static void finalize(void *statement)
{
    sqlite3_finalize(statement);
}

static bool connect_to(struct sql *sql, const char *path, int access)
{
    *sql = (struct sql){.statements = g_hash_table_new_full(NULL, NULL, NULL, finalize)};
    /* With a directory in front, a path cannot be mistaken for a URI or for ":memory:". */
    g_autofree char *plain =
        g_path_is_absolute(path) ? g_strdup(path) : g_build_filename(".", path, NULL);
    int flags = access | SQLITE_OPEN_NOMUTEX | SQLITE_OPEN_EXRESCODE;
    return sql_check(sql, sqlite3_open_v2(plain, &sql->connection, flags, NULL)) &&
           sql_check(sql, sqlite3_busy_timeout(sql->connection, BUSY_TIMEOUT_MS));
}

void sql_checkpoint(struct sql *sql)
{
    sql->log_is_long = false;
    sqlite3_wal_checkpoint(sql->connection, NULL);
}

static int after_commit(void *data, G_GNUC_UNUSED sqlite3 *connection,
                        G_GNUC_UNUSED const char *name, int log_pages)
{
    struct sql *sql = data;
    sql->log_is_long = log_pages >= LONG_LOG_PAGES;
    if (log_pages >= MAX_LOG_PAGES)
        sql_checkpoint(sql);
    return SQLITE_OK;
}

bool sql_open(struct sql *sql, const char *path)
{
    if (connect_to(sql, path, SQLITE_OPEN_READWRITE))
        sqlite3_wal_hook(sql->connection, after_commit, sql);
    return !sql->failure;
}

bool sql_open_snapshot(struct sql *sql, const char *path)
{
    if (connect_to(sql, path, SQLITE_OPEN_READONLY))
        sql_check(sql,
                  sqlite3_db_config(sql->connection, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true, NULL));
    sql_script(sql, "PRAGMA temp_store = MEMORY; BEGIN; SELECT version FROM site");
    return !sql->failure;
}

void sql_give_space_back(struct sql *sql)
{
    sql_script(sql, "PRAGMA incremental_vacuum");
    sqlite3_busy_timeout(sql->connection, 0);
    sql_script(sql, "PRAGMA wal_checkpoint(TRUNCATE)");
    sqlite3_busy_timeout(sql->connection, BUSY_TIMEOUT_MS);
}

uint64_t sql_file_bytes(struct sql *sql)
{
    return (uint64_t)(SQL_RUN(sql, "PRAGMA page_count") * SQL_RUN(sql, "PRAGMA page_size"));
}

static int is_set(void *flag)
{
    return atomic_load((atomic_bool *)flag);
}

void sql_stop_when(struct sql *sql, const atomic_bool *flag)
{
    sqlite3_progress_handler(sql->connection, INSTRUCTIONS_BETWEEN_LOOKS, is_set, (void *)flag);
}

static Rows *rollback_statement(struct sql *sql)
{
    return SQL_QUERY(sql, "ROLLBACK");
}

void sql_begin(struct sql *sql)
{
    /* It is prepared ahead, since it must work when memory has run out. */
    rollback_statement(sql);
    sql->changes_before_transaction = sqlite3_total_changes64(sql->connection);
    SQL_RUN(sql, "BEGIN IMMEDIATE");
}

void sql_commit(struct sql *sql)
{
    SQL_RUN(sql, "COMMIT");
}

void sql_roll_back(struct sql *sql)
{
    /* Some failures have already ended the transaction. */
    if (!sqlite3_get_autocommit(sql->connection))
        sql_run(sql, rollback_statement(sql));
    (void)sql_finish(sql, NULL);
}

bool sql_has_written(const struct sql *sql)
{
    return sqlite3_total_changes64(sql->connection) != sql->changes_before_transaction;
}

void sql_begin_part(struct sql *sql)
{
    SQL_RUN(sql, "SAVEPOINT part");
}

void sql_end_part(struct sql *sql, bool keep)
{
    if (!keep)
        SQL_RUN(sql, "ROLLBACK TO part");
    SQL_RUN(sql, "RELEASE part");
}

Rows *sql_keep_reading(struct sql *sql)
{
    Rows *rows = SQL_QUERY(sql, "SELECT 1 FROM site");
    sql_next(sql, rows);
    return rows;
}

void sql_close(struct sql *sql)
{
    g_clear_pointer(&sql->statements, g_hash_table_unref);
    sqlite3_close(g_steal_pointer(&sql->connection));
    g_clear_error(&sql->failure);
}

/* sqlite3_system_errno misses the failures of a commit, but the log remembers its own. */
static int system_error(struct sql *sql, int result)
{
    int number = sqlite3_system_errno(sql->connection);
    sqlite3_file *log = NULL;
    if (result == SQLITE_IOERR_WRITE || result == SQLITE_IOERR_FSYNC)
        sqlite3_file_control(sql->connection, "main", SQLITE_FCNTL_JOURNAL_POINTER, &log);
    if (log && log->pMethods)
        log->pMethods->xFileControl(log, SQLITE_FCNTL_LAST_ERRNO, &number);
    return number;
}

static void keep_failure(struct sql *sql, int result)
{
    int kind = result & 0xff;
    bool from_system =
        (kind == SQLITE_IOERR && result != SQLITE_IOERR_NOMEM) || kind == SQLITE_CANTOPEN;
    int number = from_system ? system_error(sql, result) : 0;
    bool over_quota = result == SQLITE_IOERR_WRITE && (number == EDQUOT || number == EFBIG);
    sql->cause = over_quota ? SQLITE_FULL : result;
    /* Some calls leave no message on the connection. */
    const char *message = (sqlite3_errcode(sql->connection) & 0xff) == kind
                              ? sqlite3_errmsg(sql->connection)
                              : sqlite3_errstr(result);
    if (kind == SQLITE_CORRUPT || kind == SQLITE_NOTADB)
        sql_damaged(sql, message);
    else if (sql->cause == SQLITE_FULL)
        (void)FAIL(&sql->failure, STORAGE, "the database's disk is full (%s): free some space",
                   g_strerror(over_quota ? number : ENOSPC));
    else
        (void)FAIL(&sql->failure, STORAGE, "database error: %s%s%s", message, number ? ": " : "",
                   number ? g_strerror(number) : "");
}

bool sql_check(struct sql *sql, int result)
{
    if (result != SQLITE_OK && result != SQLITE_ROW && result != SQLITE_DONE && !sql->failure)
        keep_failure(sql, result);
    return !sql->failure;
}

void sql_damaged(struct sql *sql, const char *what)
{
    if (sql->failure)
        return;
    g_autofree char *line = g_strdelimit(g_utf8_make_valid(what, -1), "\n", ' ');
    sql->cause = SQLITE_CORRUPT;
    (void)FAIL(&sql->failure, STORAGE,
               "the database is damaged (%s): with enad stopped, move it and its -wal and -shm "
               "files aside, and restore a backup",
               line);
}

bool sql_finish(struct sql *sql, GError **error)
{
    if (!sql->failure)
        return true;
    g_propagate_error(error, g_steal_pointer(&sql->failure));
    return false;
}

static int bind(Rows *rows, int index, struct sql_value value)
{
    if (value.type == SQLITE_INTEGER)
        return sqlite3_bind_int64(rows, index, value.integer);
    if (value.type == SQLITE_FLOAT)
        return sqlite3_bind_double(rows, index, value.real);
    if (value.type == SQLITE_BLOB)
        return sqlite3_bind_blob64(rows, index, value.bytes, value.length, SQLITE_STATIC);
    if (value.type == SQLITE_TEXT && value.bytes && *(const char *)value.bytes)
        return sqlite3_bind_text(rows, index, value.bytes, -1, SQLITE_STATIC);
    if (value.type >= SQL_ID_LIST && value.length) {
        size_t width = value.type == SQL_ID_LIST ? sizeof(uint32_t) : sizeof(int64_t);
        return sqlite3_bind_text(rows, index, number_list_format(value.bytes, value.length, width),
                                 -1, g_free);
    }
    return sqlite3_bind_null(rows, index);
}

Rows *sql_query(struct sql *sql, const char *text, const struct sql_value *values)
{
    if (sql->failure)
        return NULL;
    Rows *rows = g_hash_table_lookup(sql->statements, text);
    if (!rows) {
        if (!sql_check(sql, sqlite3_prepare_v3(sql->connection, text, -1, SQLITE_PREPARE_PERSISTENT,
                                               &rows, NULL)))
            return NULL;
        g_hash_table_insert(sql->statements, (void *)text, rows);
    }
    for (int i = 0; values[i].type && i < sqlite3_bind_parameter_count(rows); i++)
        sql_check(sql, bind(rows, i + 1, values[i]));
    return rows;
}

bool sql_next(struct sql *sql, Rows *rows)
{
    if (sql->failure)
        return false;
    int result = sqlite3_step(rows);
    return sql_check(sql, result) && result == SQLITE_ROW;
}

int64_t sql_run(struct sql *sql, Rows *rows)
{
    int64_t value = 0;
    for (bool first = true; sql_next(sql, rows); first = false)
        value = first ? sqlite3_column_int64(rows, 0) : value;
    sqlite3_reset(rows);
    return value;
}

void sql_collect(struct sql *sql, Rows *rows, GArray *numbers)
{
    while (sql_next(sql, rows))
        g_array_append_vals(numbers, &(uint64_t){sql_unsigned(rows, 0)}, 1);
    sqlite3_reset(rows);
}

void sql_script(struct sql *sql, const char *statements)
{
    if (!sql->failure)
        sql_check(sql, sqlite3_exec(sql->connection, statements, NULL, NULL, NULL));
}
