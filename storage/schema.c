#include "storage/schema.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "proto/contract.h"
#include "schema_text.h"

/* Entry i leads from version i to version i + 1. */
static const char *const MIGRATIONS[] = {SCHEMA_1, SCHEMA_2, SCHEMA_3};

enum {
    SCHEMA_VERSION = G_N_ELEMENTS(MIGRATIONS),
    /* "enad" */
    APPLICATION_ID = 0x656e6164,
    HEADER_BYTES = 100,
    JOURNAL_MODE_OFFSET = 18,
    JOURNAL_ORIGINAL_PAGES_OFFSET = 16,
    USER_VERSION_OFFSET = 60,
    APPLICATION_ID_OFFSET = 68,
    ROLLBACK_JOURNAL_MODE = 1,
    /* Reading all of a larger file would slow the start. */
    MAX_BYTES_CHECKED_WHOLE = 16 << 20,
};

static bool check_version(int64_t version, GError **error)
{
    if (version >= 0 && version <= SCHEMA_VERSION)
        return true;
    return FAIL(error, STORAGE,
                "the file has schema version %" G_GINT64_FORMAT ", from a newer enad; this one "
                "reads up to version %d",
                version, SCHEMA_VERSION);
}

static uint32_t header_word(const uint8_t *header, size_t offset)
{
    uint32_t word;
    memcpy(&word, header + offset, sizeof(word));
    return GUINT32_FROM_BE(word);
}

static bool has_log(const char *path)
{
    g_autofree char *log = g_strconcat(path, "-wal", NULL);
    struct stat status;
    return stat(log, &status) == 0 && status.st_size > 0;
}

/* Whether power failed while the file was being created, so that SQLite will empty it again. */
static bool is_half_made(const char *path)
{
    static const uint8_t MAGIC[] = {0xd9, 0xd5, 0x05, 0xf9, 0x20, 0xa1, 0x63, 0xd7};
    g_autofree char *journal = g_strconcat(path, "-journal", NULL);
    int file = open(journal, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0)
        return false;
    uint8_t header[HEADER_BYTES];
    ssize_t length = read(file, header, sizeof(header));
    close(file);
    return length == sizeof(header) && memcmp(header, MAGIC, sizeof(MAGIC)) == 0 &&
           header_word(header, JOURNAL_ORIGINAL_PAGES_OFFSET) == 0;
}

void schema_mark_as_copy(uint8_t *header)
{
    memset(header + JOURNAL_MODE_OFFSET, ROLLBACK_JOURNAL_MODE, 2);
}

/* Reads the header directly, because merely opening a file in SQLite can change it. */
static bool check_file(int file, const char *path, GError **error)
{
    struct stat status;
    if (fstat(file, &status) != 0 || !S_ISREG(status.st_mode))
        return FAIL(error, STORAGE, "not a regular file");
    if (flock(file, LOCK_EX | LOCK_NB) != 0)
        return FAIL(error, STORAGE, "%s",
                    errno == EWOULDBLOCK ? "the file is in use by another enad"
                                         : g_strerror(errno));
    uint8_t header[HEADER_BYTES] = {0};
    ssize_t length = pread(file, header, sizeof(header), 0);
    if (length < 0)
        return FAIL(error, STORAGE, "%s", g_strerror(errno));
    /* SQLite keeps its other files beside the target of a link. */
    g_autofree char *real_path = realpath(path, NULL);
    path = real_path ? real_path : path;
    if (length == 0 && has_log(path))
        return FAIL(error, STORAGE,
                    "the file is missing or empty, but its -wal file is not: move that and the "
                    "-shm file aside, then restore a backup or start afresh");
    if (length == 0 || is_half_made(path))
        return true;
    if (memcmp(header, "SQLite format 3", sizeof("SQLite format 3")) != 0 ||
        header_word(header, APPLICATION_ID_OFFSET) != APPLICATION_ID)
        return FAIL(error, STORAGE,
                    "the file is not an enad database, or its header is damaged: "
                    "check the path, or move the file aside and restore a backup");
    if (header[JOURNAL_MODE_OFFSET] == ROLLBACK_JOURNAL_MODE && has_log(path))
        return FAIL(error, STORAGE,
                    "the file is a backup, and the -wal file beside it belongs to the database "
                    "that it replaced: move that and the -shm file aside");
    return check_version(header_word(header, USER_VERSION_OFFSET), error);
}

int schema_lock_file(const char *path, GError **error)
{
    int file = open(path, O_RDWR | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR);
    if (file < 0) {
        (void)FAIL(error, STORAGE, "%s", g_strerror(errno));
    } else if (!check_file(file, path, error)) {
        close(file);
        file = -1;
    }
    return file;
}

/* The transaction stays open until the file has been found sound. */
static void migrate(struct sql *sql, int64_t version)
{
    /* These two take effect only in an empty file. On its own, the second would commit a header
     * that is not yet marked as ours. */
    sql_script(sql, "PRAGMA page_size = 8192; BEGIN; PRAGMA auto_vacuum = INCREMENTAL");
    for (; version < SCHEMA_VERSION; version++)
        sql_script(sql, MIGRATIONS[version]);
    g_autofree char *stamp = g_strdup_printf("PRAGMA application_id = %d; PRAGMA user_version = %d",
                                             APPLICATION_ID, SCHEMA_VERSION);
    sql_script(sql, stamp);
}

static void keep_log_on_close(struct sql *sql, bool keep)
{
    sql_check(sql,
              sqlite3_db_config(sql->connection, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, keep, NULL));
}

static void open_with(struct sql *sql, const char *path, const char *settings)
{
    if (sql_open(sql, path))
        keep_log_on_close(sql, true);
    sql_script(sql, settings);
    /* Unlike FULL, this also syncs the removal of the journal behind a new file. */
    sql_script(sql, "PRAGMA synchronous = EXTRA");
}

bool schema_connect(struct sql *sql, const char *path, GError **error)
{
    open_with(sql, path, "");
    if (sql->failure && sql->cause == SQLITE_IOERR_SHMSIZE) {
        g_warning("the disk has no room for the -shm file, so backups, checks and other readers "
                  "are locked out until enad is restarted");
        sql_close(sql);
        open_with(sql, path, "PRAGMA locking_mode = EXCLUSIVE");
    }
    /* The header lags behind while the log holds a newer one. */
    int64_t version = SQL_RUN(sql, "PRAGMA user_version");
    if (!check_version(version, error))
        return false;
    /* A new file gets its header before it gets a log, so that check_file knows it after a crash.
     */
    if (version < SCHEMA_VERSION)
        migrate(sql, version);
    return sql_finish(sql, error);
}

void schema_accept(struct sql *sql)
{
    if (!sqlite3_get_autocommit(sql->connection))
        sql_script(sql, "COMMIT");
    keep_log_on_close(sql, false);
    sql_script(sql, "PRAGMA journal_mode = WAL; PRAGMA journal_size_limit = 33554432;"
                    "PRAGMA secure_delete = FAST; PRAGMA temp_store = MEMORY");
}

static void expect_ok(struct sql *sql, Rows *rows)
{
    const char *verdict = sql_next(sql, rows) ? sql_text(rows, 0) : "ok";
    /* SQLite gives a line for the database, and then one for the fault. */
    const char *line_end = strrchr(verdict, '\n');
    if (!g_str_equal(verdict, "ok"))
        sql_damaged(sql, line_end ? line_end + 1 : verdict);
    sqlite3_reset(rows);
}

void schema_check_quickly(struct sql *sql)
{
    if (sql_file_bytes(sql) <= MAX_BYTES_CHECKED_WHOLE)
        expect_ok(sql, SQL_QUERY(sql, "PRAGMA quick_check(1)"));
}

void schema_check_fully(struct sql *sql)
{
    expect_ok(sql, SQL_QUERY(sql, "PRAGMA integrity_check(1)"));
}

void schema_touch(struct sql *sql)
{
    g_autofree char *stamp = g_strdup_printf("PRAGMA user_version = %d", SCHEMA_VERSION);
    sql_script(sql, stamp);
}
