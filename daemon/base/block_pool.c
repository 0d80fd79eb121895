#include "daemon/base/block_pool.h"

#include <glib.h>
#include <malloc.h>
#include <stdbool.h>
#include <sys/mman.h>

enum {
    /* About what the requests of one pipelining importer take. */
    MAX_SPARE_BLOCKS = (24 << 20) / POOL_BLOCK_BYTES
};

static GMutex lock;
static void *spares[MAX_SPARE_BLOCKS];
static size_t spare_count;

static void *take_spare(void)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
    return spare_count ? spares[--spare_count] : NULL;
}

void *block_pool_take(void)
{
    void *block = take_spare();
    if (!block)
        block = mmap(NULL, POOL_BLOCK_BYTES, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
    if (block == MAP_FAILED)
        g_error("failed to allocate %d bytes", POOL_BLOCK_BYTES);
    return block;
}

void block_pool_put(void *block)
{
    g_mutex_lock(&lock);
    bool is_kept = spare_count < MAX_SPARE_BLOCKS;
    if (is_kept)
        spares[spare_count++] = block;
    g_mutex_unlock(&lock);
    if (!is_kept)
        munmap(block, POOL_BLOCK_BYTES);
}

void give_back_free_memory(void)
{
    for (void *block; (block = take_spare());)
        munmap(block, POOL_BLOCK_BYTES);
    malloc_trim(0);
}
