#include "daemon/writer/backup.h"

#include <inttypes.h>

#include "daemon/base/global_id.h"
#include "proto/contract.h"
#include "storage/file_copy.h"
#include "storage/schema.h"

enum {
    MAX_BACKUPS = 4,
    MAX_IDLE_US = 60 * G_USEC_PER_SEC,
    PAGES_PER_PART = 128,
};

struct backup {
    uint64_t id;
    int64_t last_used;
    struct file_copy copy;
    /* The part being made. */
    struct pool *pool;
    GPtrArray *extents;
};

struct backups {
    const char *path;
    GMutex lock;
    /* Those that no thread is working on, the longest idle first. */
    GQueue idle;
};

static void free_backup(void *data)
{
    struct backup *backup = data;
    file_copy_close(&backup->copy);
    g_ptr_array_unref(backup->extents);
    g_free(backup);
}

struct backups *backups_new(const char *path)
{
    struct backups *backups = g_new0(struct backups, 1);
    backups->path = path;
    g_mutex_init(&backups->lock);
    return backups;
}

void backups_free(struct backups *backups)
{
    g_queue_clear_full(&backups->idle, free_backup);
    g_mutex_clear(&backups->lock);
    g_free(backups);
}

static void collect_page(void *data, uint64_t offset, const void *page, size_t length)
{
    struct backup *backup = data;
    Enad__V1__Extent *extent = NEW_MESSAGE(backup->pool, Extent, extent);
    extent->offset = offset;
    extent->data.len = length;
    extent->data.data = memcpy(POOL_ARRAY(backup->pool, uint8_t, length), page, length);
    if (offset == 0)
        schema_mark_as_copy(extent->data.data);
    g_ptr_array_add(backup->extents, extent);
}

static struct backup *begin(const char *path)
{
    struct backup *backup = g_new0(struct backup, 1);
    backup->id = global_id_draw();
    backup->extents = g_ptr_array_new();
    file_copy_open(&backup->copy, path, (struct page_sink){collect_page, backup});
    return backup;
}

static struct backup *take(struct backups *backups, uint64_t id)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&backups->lock);
    for (GList *link = backups->idle.head; link; link = link->next) {
        struct backup *backup = link->data;
        if (backup->id == id) {
            g_queue_delete_link(&backups->idle, link);
            return backup;
        }
    }
    return NULL;
}

static void put_back(struct backups *backups, struct backup *backup)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&backups->lock);
    backup->last_used = g_get_monotonic_time();
    g_queue_push_tail(&backups->idle, backup);
    if (backups->idle.length > MAX_BACKUPS)
        free_backup(g_queue_pop_head(&backups->idle));
}

void backups_drop_idle(struct backups *backups)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&backups->lock);
    const struct backup *oldest;
    while ((oldest = g_queue_peek_head(&backups->idle)) &&
           g_get_monotonic_time() - oldest->last_used > MAX_IDLE_US)
        free_backup(g_queue_pop_head(&backups->idle));
}

static void copy_part(struct backup *backup, struct pool *pool, Enad__V1__BackupResponse *response)
{
    backup->pool = pool;
    response->total_bytes = file_copy_continue(&backup->copy, PAGES_PER_PART);
    response->backup_id = backup->id;
    response->extents = POOL_ARRAY(pool, Enad__V1__Extent *, backup->extents->len);
    for (; response->n_extents < backup->extents->len; response->n_extents++)
        response->extents[response->n_extents] = backup->extents->pdata[response->n_extents];
    g_ptr_array_set_size(backup->extents, 0);
}

bool backups_continue(struct backups *backups, uint64_t id, struct pool *pool,
                      Enad__V1__BackupResponse *response, GError **error)
{
    struct backup *backup = id ? take(backups, id) : begin(backups->path);
    if (!backup)
        return FAIL(error, NOT_FOUND,
                    "backup %" PRIu64
                    " is not under way: it has ended, was left idle, or gave way to newer ones",
                    id);
    copy_part(backup, pool, response);
    bool copied = sql_finish(&backup->copy.source, error);
    if (copied && !response->total_bytes)
        put_back(backups, backup);
    else
        free_backup(backup);
    return copied;
}
