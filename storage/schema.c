#include "storage/schema.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "proto/contract.h"
#include "schema_text.h"

/* Entry i leads from version i to version i + 1. */
static const char *const MIGRATIONS[] = {SCHEMA_1};

enum {
    SCHEMA_VERSION = G_N_ELEMENTS(MIGRATIONS),
    /* "enad" */
    APPLICATION_ID = 0x656e6164,
    HEADER_BYTES = 100,
    USER_VERSION_OFFSET = 60,
    APPLICATION_ID_OFFSET = 68,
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

/* Reads the header directly, because merely opening a file in SQLite can change it. */
static bool check_file(int file, GError **error)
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
    if (length == 0)
        return true;
    if (memcmp(header, "SQLite format 3", sizeof("SQLite format 3")) != 0 ||
        header_word(header, APPLICATION_ID_OFFSET) != APPLICATION_ID)
        return FAIL(error, STORAGE, "the file is not an enad database");
    return check_version(header_word(header, USER_VERSION_OFFSET), error);
}

int schema_lock_file(const char *path, GError **error)
{
    int file = open(path, O_RDWR | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR);
    if (file < 0) {
        (void)FAIL(error, STORAGE, "%s", g_strerror(errno));
    } else if (!check_file(file, error)) {
        close(file);
        file = -1;
    }
    return file;
}

static void migrate(struct sql *sql, int64_t version)
{
    /* These two take effect only in an empty file. */
    sql_script(sql, "PRAGMA page_size = 8192; PRAGMA auto_vacuum = INCREMENTAL; BEGIN");
    for (; version < SCHEMA_VERSION; version++)
        sql_script(sql, MIGRATIONS[version]);
    g_autofree char *stamp =
        g_strdup_printf("PRAGMA application_id = %d; PRAGMA user_version = %d; COMMIT",
                        APPLICATION_ID, SCHEMA_VERSION);
    sql_script(sql, stamp);
}

static void keep_log_on_close(struct sql *sql, bool keep)
{
    sql_check(sql,
              sqlite3_db_config(sql->connection, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, keep, NULL));
}

bool schema_connect(struct sql *sql, const char *path, GError **error)
{
    if (!sql_open(sql, path))
        return sql_finish(sql, error);
    keep_log_on_close(sql, true);
    sql_script(sql, "PRAGMA synchronous = FULL");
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
    keep_log_on_close(sql, false);
    sql_script(sql, "PRAGMA journal_mode = WAL; PRAGMA journal_size_limit = 33554432;"
                    "PRAGMA secure_delete = FAST; PRAGMA temp_store = MEMORY");
}
