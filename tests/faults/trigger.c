#include "tests/faults/trigger.h"

#include <fcntl.h>
#include <glib.h>
#include <sqlite3.h>
#include <sys/mman.h>
#include <unistd.h>

struct switchboard *switchboard;
static sqlite3_mem_methods real_heap;

enum fault trigger_count(enum operation operation)
{
    if (!(switchboard->operations & operation))
        return FAULT_NONE;
    int64_t left = switchboard->countdown--;
    if (left > 0 || (left < 0 && !switchboard->lasting))
        return FAULT_NONE;
    switchboard->faults_made++;
    return (enum fault)switchboard->fault;
}

static void *allocate(int size)
{
    return trigger_count(OPERATION_ALLOCATION) ? NULL : real_heap.xMalloc(size);
}

static void *reallocate(void *old, int size)
{
    return trigger_count(OPERATION_ALLOCATION) ? NULL : real_heap.xRealloc(old, size);
}

void trigger_connect(void)
{
    const char *path = g_getenv("ENAD_FAULTS");
    g_assert(path);
    int file = open(path, O_RDWR | O_CLOEXEC);
    switchboard = mmap(NULL, sizeof(*switchboard), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    g_assert(switchboard != MAP_FAILED);
    close(file);

    sqlite3_config(SQLITE_CONFIG_GETMALLOC, &real_heap);
    sqlite3_mem_methods heap = real_heap;
    heap.xMalloc = allocate;
    heap.xRealloc = reallocate;
    int result = sqlite3_config(SQLITE_CONFIG_MALLOC, &heap);
    g_assert(result == SQLITE_OK);
}
