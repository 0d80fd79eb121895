/* A VFS over SQLite's own that fails or loses power on demand. Loading it makes it the default. */
#include <errno.h>
#include <signal.h>
#include <stdalign.h>

#include "tests/faults/trigger.h"
#include "tests/faults/unsynced.h"

enum {
    SLOW_US = 50 * 1000
};

/* It lies behind the real file, whose methods point to it. */
struct watched_file {
    sqlite3_io_methods methods;
    struct unsynced unsynced;
};

static sqlite3_vfs *real_vfs;
static size_t watched_offset;
/* Nothing is written once a power cut has taken this. */
static GMutex disk_lock;
static GList *open_files;

#define HOLD_DISK() G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&disk_lock)

static struct unsynced *state_of(sqlite3_file *file)
{
    return &((struct watched_file *)file->pMethods)->unsynced;
}

static void cut_power(void)
{
    static const double SURVIVALS[] = {0, 0.5, 0.9, 0.99};
    g_autoptr(GRand) random = g_rand_new_with_seed((guint32)switchboard->seed);
    for (GList *link = open_files; link; link = link->next)
        unsynced_tear(link->data, random, SURVIVALS[g_rand_int(random) % G_N_ELEMENTS(SURVIVALS)]);
    (void)raise(SIGKILL);
}

/* Returns SQLITE_OK if the operation is to succeed. */
static int fate(enum operation operation, int failure)
{
    enum fault fault = trigger_count(operation);
    if (fault == FAULT_POWER_CUT)
        cut_power();
    if (fault == FAULT_SLOW)
        g_usleep(SLOW_US);
    while (fault == FAULT_HANG && switchboard->operations)
        g_usleep(SLOW_US);
    if (fault == FAULT_NONE || fault == FAULT_SLOW || fault == FAULT_HANG)
        return SQLITE_OK;
    errno = fault == FAULT_DISK_FULL ? ENOSPC : EIO;
    return fault == FAULT_DISK_FULL && operation == OPERATION_WRITE ? SQLITE_FULL : failure;
}

static int write_file(sqlite3_file *file, const void *bytes, int length, sqlite3_int64 offset)
{
    HOLD_DISK();
    int result = fate(OPERATION_WRITE, SQLITE_IOERR_WRITE);
    if (result == SQLITE_FULL)
        return result;
    /* A write that reports an I/O error may have landed all the same, which is the harder case. */
    unsynced_note_change(state_of(file), offset, offset + length);
    int real_result = state_of(file)->real->xWrite(file, bytes, length, offset);
    errno = EIO;
    return result == SQLITE_OK ? real_result : result;
}

static int truncate_file(sqlite3_file *file, sqlite3_int64 size)
{
    HOLD_DISK();
    unsynced_note_change(state_of(file), size, unsynced_file_size(state_of(file)));
    return state_of(file)->real->xTruncate(file, size);
}

/* The machine itself keeps its power, so there is no need to wait for its disk. */
static int sync_file(sqlite3_file *file, G_GNUC_UNUSED int flags)
{
    HOLD_DISK();
    int result = fate(OPERATION_SYNC, SQLITE_IOERR_FSYNC);
    if (result == SQLITE_OK && !switchboard->sync_lies)
        unsynced_note_sync(state_of(file));
    return result;
}

static int read_file(sqlite3_file *file, void *bytes, int length, sqlite3_int64 offset)
{
    int result = fate(OPERATION_READ, SQLITE_IOERR_READ);
    return result == SQLITE_OK ? state_of(file)->real->xRead(file, bytes, length, offset) : result;
}

static int map_shm(sqlite3_file *file, int region, int size, int grow, volatile void **address)
{
    int result = grow ? fate(OPERATION_GROW_SHM, SQLITE_IOERR_SHMSIZE) : SQLITE_OK;
    return result == SQLITE_OK ? state_of(file)->real->xShmMap(file, region, size, grow, address)
                               : result;
}

static int close_file(sqlite3_file *file)
{
    HOLD_DISK();
    struct unsynced *unsynced = state_of(file);
    open_files = g_list_remove(open_files, unsynced);
    g_hash_table_unref(unsynced->sectors);
    return unsynced->real->xClose(file);
}

static int open_file(G_GNUC_UNUSED sqlite3_vfs *vfs, const char *name, sqlite3_file *file,
                     int flags, int *granted)
{
    HOLD_DISK();
    int result = real_vfs->xOpen(real_vfs, name, file, flags, granted);
    if (result != SQLITE_OK)
        return result;
    struct watched_file *watched = (struct watched_file *)((char *)file + watched_offset);
    unsynced_init(&watched->unsynced, file);
    watched->methods = *file->pMethods;
    watched->methods.xWrite = write_file;
    watched->methods.xTruncate = truncate_file;
    watched->methods.xSync = sync_file;
    watched->methods.xRead = read_file;
    watched->methods.xClose = close_file;
    if (watched->methods.xShmMap)
        watched->methods.xShmMap = map_shm;
    file->pMethods = &watched->methods;
    if (flags & SQLITE_OPEN_READWRITE)
        open_files = g_list_prepend(open_files, &watched->unsynced);
    return SQLITE_OK;
}

__attribute__((constructor)) static void install(void)
{
    static sqlite3_vfs vfs;
    trigger_connect();
    real_vfs = sqlite3_vfs_find(NULL);
    size_t alignment = alignof(struct watched_file);
    watched_offset = ((size_t)real_vfs->szOsFile + alignment - 1) / alignment * alignment;
    vfs = *real_vfs;
    vfs.zName = "faults";
    vfs.szOsFile = (int)(watched_offset + sizeof(struct watched_file));
    vfs.xOpen = open_file;
    sqlite3_vfs_register(&vfs, 1);
}
