#include "daemon/rpc/budget.h"

#include <inttypes.h>
#include <malloc.h>
#include <sys/resource.h>
#include <unistd.h>
#include <uv.h>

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
        *slash = slash == group ? *slash : '\0';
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
    uint64_t addresses = limited ? space.rlim_cur / 4 * 3 : 0;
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

static bool is_over(const struct budget *budget)
{
    g_autofree char *text = NULL;
    if (!g_file_get_contents("/proc/self/statm", &text, NULL, NULL))
        return false;
    char *rest;
    uint64_t page_bytes = (uint64_t)getpagesize();
    uint64_t addresses = g_ascii_strtoull(text, &rest, 10) * page_bytes;
    uint64_t resident = g_ascii_strtoull(rest, NULL, 10) * page_bytes;
    return resident > budget->total || (budget->addresses && addresses > budget->addresses);
}

bool budget_check(const struct budget *budget, GError **error)
{
    if (!is_over(budget))
        return true;
    /* Some of it may only be free memory that has not been given back. */
    malloc_trim(0);
    return !is_over(budget) || FAIL(error, LIMIT_EXCEEDED,
                                    "enad has reached its limit of %" PRIu64
                                    " MiB of memory: forget old episodes, or raise max-memory-mb",
                                    budget->total >> 20);
}
