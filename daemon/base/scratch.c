#include "daemon/base/scratch.h"

#include <glib.h>

enum {
    NEGLIGIBLE_BYTES = 4 << 20,
    /* The work ahead may be reading a disk that hangs. */
    PATIENCE_US = 10 * G_USEC_PER_SEC,
};

static struct {
    GMutex lock;
    GCond changed;
    bool (*has_room)(const void *data, size_t bytes);
    const void *data;
    size_t reserved;
    /* First come, first served. */
    unsigned next_ticket;
    unsigned serving;
} scratch;

void scratch_set_gauge(bool (*has_room)(const void *data, size_t bytes), const void *data)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&scratch.lock);
    scratch.has_room = has_room;
    scratch.data = data;
}

/* What is reserved may not have been allocated yet. */
static bool fits(size_t bytes)
{
    return !scratch.reserved || !scratch.has_room ||
           scratch.has_room(scratch.data, scratch.reserved + bytes);
}

void scratch_reserve(size_t bytes)
{
    if (bytes < NEGLIGIBLE_BYTES)
        return;
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&scratch.lock);
    for (unsigned ticket = scratch.next_ticket++; ticket != scratch.serving;)
        g_cond_wait(&scratch.changed, &scratch.lock);
    int64_t deadline = g_get_monotonic_time() + PATIENCE_US;
    while (!fits(bytes) && g_cond_wait_until(&scratch.changed, &scratch.lock, deadline))
        continue;
    scratch.serving++;
    scratch.reserved += bytes;
    g_cond_broadcast(&scratch.changed);
}

void scratch_release(size_t bytes)
{
    if (bytes < NEGLIGIBLE_BYTES)
        return;
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&scratch.lock);
    scratch.reserved -= bytes;
    g_cond_broadcast(&scratch.changed);
}

bool scratch_is_in_use(void)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&scratch.lock);
    return scratch.reserved || scratch.serving != scratch.next_ticket;
}
