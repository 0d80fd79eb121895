#include "daemon/route/delays.h"

#include <stdlib.h>

#include "daemon/base/hash.h"

/* By seconds too, so that sums round the same way whatever order the delays came in. */
static int compare_delays(const void *left, const void *right)
{
    const struct delay *a = left;
    const struct delay *b = right;
    if (a->action != b->action)
        return a->action < b->action ? -1 : 1;
    if (a->source != b->source)
        return a->source < b->source ? -1 : 1;
    return (a->seconds > b->seconds) - (a->seconds < b->seconds);
}

void delays_add(struct delays *delays, const struct delay *more, uint32_t count, struct pool *pool)
{
    if (count == 0)
        return;
    struct delay *all = POOL_ARRAY(pool, struct delay, count + delays->count);
    memcpy(all, more, count * sizeof(*all));
    for (uint32_t i = 0; i < delays->count; i++)
        all[count++] = delays->at[i];
    qsort(all, count, sizeof(*all), compare_delays);
    uint32_t kept = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (kept && all[kept - 1].action == all[i].action && all[kept - 1].source == all[i].source)
            all[kept - 1].seconds += all[i].seconds;
        else if (all[i].seconds > 0)
            all[kept++] = all[i];
    }
    *delays = (struct delays){all, kept, kept ? hash_wide_bytes(all, kept * sizeof(*all)) : 0};
}

struct delays delays_of(struct delays delays, uint32_t action)
{
    uint32_t first = 0;
    for (uint32_t end = delays.count; first < end;) {
        uint32_t middle = first + (end - first) / 2;
        if (delays.at[middle].action < action)
            first = middle + 1;
        else
            end = middle;
    }
    uint32_t count = 0;
    while (first + count < delays.count && delays.at[first + count].action == action)
        count++;
    return (struct delays){count ? delays.at + first : NULL, .count = count};
}
