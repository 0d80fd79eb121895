#include "daemon/report/tally.h"

/* Moves those below the limit to the front, and returns their number. It has no branch, since the
 * processor could not guess one. */
static uint32_t partition(struct times times, uint64_t limit)
{
    uint32_t below = 0;
    for (uint32_t i = 0; i < times.count; i++) {
        uint32_t time = times.at[i];
        times.at[i] = times.at[below];
        times.at[below] = time;
        below += time < limit;
    }
    return below;
}

uint32_t times_percentile(struct times times, uint32_t percent)
{
    if (!times.count)
        return 0;
    uint32_t rank = (uint32_t)((MAX((uint64_t)times.count * percent, 1) - 1) / 100);
    for (;;) {
        uint32_t pivot = times.at[reservoir_place(times.count - 1, 0)];
        uint32_t passed = partition(times, pivot);
        if (rank < passed) {
            times.count = passed;
            continue;
        }
        passed +=
            partition((struct times){times.at + passed, times.count - passed}, pivot + UINT64_C(1));
        if (rank < passed)
            return pivot;
        times = (struct times){times.at + passed, times.count - passed};
        rank -= passed;
    }
}
