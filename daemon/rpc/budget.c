#include "daemon/rpc/budget.h"

#include <inttypes.h>
#include <malloc.h>
#include <sys/resource.h>
#include <unistd.h>
#include <uv.h>

#include "daemon/base/pool.h"
#include "proto/contract.h"

enum {
    MAX_BUFFER_BYTES = 256 << 20
};

/* The lowest limit of this process's control group and those above it. libuv 1.44 knows only the
 * first version of control groups. */
static uint64_t control_group_limit(void)
{
    uint64_t limit = uv_get_constrained_memory();
    limit = limit ? limit : UINT64_MAX;
    g_autofree char *groups = NULL;
    char *group = g_file_get_contents("/proc/self/cgroup", &groups, NULL, NULL)
                      ? strstr(groups, "0::/")
                      : NULL;
    if (group)
        group[strcspn(group, "\n")] = '\0';
    for (char *slash = group; slash; slash = strrchr(group, '/')) {
        if (slash != group)
            *slash = '\0';
        g_autofree char *path =
            g_strconcat("/sys/fs/cgroup", group + strlen("0::"), "/memory.max", NULL);
        g_autofree char *text = NULL;
        guint64 bytes;
        if (g_file_get_contents(path, &text, NULL, NULL) &&
            g_ascii_string_to_unsigned(g_strchomp(text), 10, 1, UINT64_MAX, &bytes, NULL))
            limit = MIN(limit, bytes);
    }
    return limit;
}

struct budget budget_new(uint64_t total, uint64_t cache)
{
    struct rlimit space;
    bool limited = getrlimit(RLIMIT_AS, &space) == 0 && space.rlim_cur != RLIM_INFINITY;
    /* Buffers reserve up to twice what they hold, so addresses need the wider margin. */
    uint64_t addresses = limited ? space.rlim_cur / 2 : 0;
    if (total == 0) {
        uint64_t group = control_group_limit();
        total = MIN(uv_get_total_memory(), group) / 4 * 3;
        total = limited ? MIN(total, addresses) : total;
    }
    /* Each thread's own heap would reserve 64 MiB of addresses. */
    if (limited)
        mallopt(M_ARENA_MAX, 1);
    return (struct budget){
        .total = total,
        .addresses = addresses,
        .cache = MIN(cache, total / 8),
        .buffers = MIN(total / 8, MAX_BUFFER_BYTES),
        .request = MIN(total / 32, MAX_FRAME_BYTES),
        .requests = MIN(total / 32, 4 * MAX_FRAME_BYTES),
    };
}

/* Negative if the process uses more than it may. */
static int64_t bytes_left(const struct budget *budget)
{
    g_autofree char *text = NULL;
    if (!g_file_get_contents("/proc/self/statm", &text, NULL, NULL))
        return (int64_t)budget->total;
    char *rest;
    int64_t addresses = g_ascii_strtoll(text, &rest, 10) * getpagesize();
    int64_t left = (int64_t)budget->total - g_ascii_strtoll(rest, NULL, 10) * getpagesize();
    return budget->addresses ? MIN(left, (int64_t)budget->addresses - addresses) : left;
}

size_t budget_decoding_room(const struct budget *budget, size_t length)
{
    int64_t room = (int64_t)budget->request * UNPACKED_PER_BYTE;
    if (length <= MAX_INLINE_REQUEST_BYTES)
        return (size_t)room;
    /* Even a full memory decodes an ordinary request, so that it gets its own answer. */
    int64_t left = bytes_left(budget);
    return (size_t)MIN(MAX(left, 4 * (int64_t)length), room);
}

size_t budget_charge(const struct budget *budget, size_t length)
{
    return length <= MAX_INLINE_REQUEST_BYTES
               ? 0
               : MIN(length * (MOST_UNPACKED_PER_BYTE / UNPACKED_PER_BYTE), budget->request);
}

bool budget_has_room(const struct budget *budget, size_t bytes)
{
    return bytes_left(budget) >= (int64_t)bytes;
}

bool budget_check(const struct budget *budget, GError **error)
{
    if (bytes_left(budget) >= 0)
        return true;
    /* Some of it may only be free memory that has not been given back. */
    malloc_trim(0);
    return bytes_left(budget) >= 0 ||
           FAIL(error, LIMIT_EXCEEDED,
                "enad has reached its limit of %" PRIu64
                " MiB of memory: forget old episodes, or raise max-memory-mb",
                MIN(budget->total, budget->addresses ? budget->addresses : UINT64_MAX) >> 20);
}
