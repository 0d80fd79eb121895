#include "storage/file_copy.h"

#include <glib.h>
#include <string.h>

#define VFS_NAME "enad-page-sink"

struct sink_file {
    sqlite3_file base;
    struct page_sink sink;
};

static int write_page(sqlite3_file *file, const void *page, int length, sqlite3_int64 offset)
{
    struct page_sink sink = ((struct sink_file *)file)->sink;
    sink.write(sink.data, (uint64_t)offset, page, (size_t)length);
    return SQLITE_OK;
}

static int read_nothing(G_GNUC_UNUSED sqlite3_file *file, void *bytes, int length,
                        G_GNUC_UNUSED sqlite3_int64 offset)
{
    memset(bytes, 0, (size_t)length);
    return SQLITE_IOERR_SHORT_READ;
}

static int report_empty(G_GNUC_UNUSED sqlite3_file *file, sqlite3_int64 *size)
{
    *size = 0;
    return SQLITE_OK;
}

static int report_unlocked(G_GNUC_UNUSED sqlite3_file *file, int *locked)
{
    *locked = 0;
    return SQLITE_OK;
}

static int ignore(G_GNUC_UNUSED sqlite3_file *file)
{
    return SQLITE_OK;
}

static int ignore_level(G_GNUC_UNUSED sqlite3_file *file, G_GNUC_UNUSED int level)
{
    return SQLITE_OK;
}

static int ignore_size(G_GNUC_UNUSED sqlite3_file *file, G_GNUC_UNUSED sqlite3_int64 size)
{
    return SQLITE_OK;
}

static int refuse_control(G_GNUC_UNUSED sqlite3_file *file, G_GNUC_UNUSED int operation,
                          G_GNUC_UNUSED void *argument)
{
    return SQLITE_NOTFOUND;
}

static int open_file(G_GNUC_UNUSED sqlite3_vfs *vfs, G_GNUC_UNUSED const char *name,
                     sqlite3_file *file, int flags, int *granted)
{
    static const sqlite3_io_methods METHODS = {
        .iVersion = 1,
        .xClose = ignore,
        .xRead = read_nothing,
        .xWrite = write_page,
        .xTruncate = ignore_size,
        .xSync = ignore_level,
        .xFileSize = report_empty,
        .xLock = ignore_level,
        .xUnlock = ignore_level,
        .xCheckReservedLock = report_unlocked,
        .xFileControl = refuse_control,
        .xDeviceCharacteristics = ignore,
    };
    file->pMethods = flags & SQLITE_OPEN_MAIN_DB ? &METHODS : NULL;
    if (granted)
        *granted = flags;
    return file->pMethods ? SQLITE_OK : SQLITE_CANTOPEN;
}

static int find_nothing(G_GNUC_UNUSED sqlite3_vfs *vfs, G_GNUC_UNUSED const char *name,
                        G_GNUC_UNUSED int flags, int *found)
{
    *found = 0;
    return SQLITE_OK;
}

static void *register_vfs(G_GNUC_UNUSED void *data)
{
    static sqlite3_vfs vfs;
    vfs = *sqlite3_vfs_find(NULL);
    vfs.zName = VFS_NAME;
    vfs.szOsFile = sizeof(struct sink_file);
    vfs.xOpen = open_file;
    vfs.xAccess = find_nothing;
    sqlite3_vfs_register(&vfs, 0);
    return NULL;
}

static int open_target(struct page_sink sink, sqlite3 **connection)
{
    static GOnce registration = G_ONCE_INIT;
    g_once(&registration, register_vfs, NULL);
    struct sink_file *file = NULL;
    int result = sqlite3_open_v2("/" VFS_NAME, connection,
                                 SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, VFS_NAME);
    if (result == SQLITE_OK)
        result = sqlite3_file_control(*connection, "main", SQLITE_FCNTL_FILE_POINTER, &file);
    if (result != SQLITE_OK)
        return result;
    file->sink = sink;
    /* A small cache passes pages on as they come. */
    return sqlite3_exec(*connection, "PRAGMA journal_mode = OFF; PRAGMA cache_size = 16", NULL,
                        NULL, NULL);
}

void file_copy_open(struct file_copy *copy, const char *path, struct page_sink sink)
{
    *copy = (struct file_copy){0};
    struct sql *source = &copy->source;
    if (sql_open_snapshot(source, path) && sql_check(source, open_target(sink, &copy->target))) {
        copy->backup = sqlite3_backup_init(copy->target, "main", source->connection, "main");
        sql_check(source, copy->backup ? SQLITE_OK : sqlite3_errcode(copy->target));
    }
}

void file_copy_close(struct file_copy *copy)
{
    sqlite3_backup_finish(copy->backup);
    sqlite3_close(copy->target);
    sql_close(&copy->source);
}

uint64_t file_copy_continue(struct file_copy *copy, int pages)
{
    int result = copy->backup ? sqlite3_backup_step(copy->backup, pages) : SQLITE_OK;
    sql_check(&copy->source, result);
    return result == SQLITE_DONE ? sql_file_bytes(&copy->source) : 0;
}
