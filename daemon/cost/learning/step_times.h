/* How an action's times are spread, and what starting, turning and stopping add to them. */
#pragma once

#include "daemon/cost/learning/passage.h"

enum {
    /* So many of the actions before it are told apart, and as many of those after it. */
    NEIGHBOURS = 3,
    /* A ratio is kept as a multiple of 1 over this, so that all of an action fits a cache line. */
    RATIO_UNIT = 1024,
};

/* What a passage takes more, as a share of the median, by the action on one side of it. */
struct turns {
    uint32_t neighbours[NEIGHBOURS];
    /* The last is for a standstill. */
    int16_t shares[NEIGHBOURS + 1];
};

/* All zeros for an untimed action. */
struct step_times {
    struct turns before;
    struct turns after;
    /* In seconds, at an hour without a rhythm. */
    float median;
    /* Shares of that: how far the mean lies above it, and the standard deviation of a new time. */
    int16_t skew;
    int16_t spread;
    /* How much farther off a new passage will be than those that these figures were fitted to. */
    int16_t overfit;
    /* A passage's time over its turns' median: that of the newest, and the nearest to 1 of the
     * newest few. */
    int16_t latest;
    int16_t confirmed;
    uint16_t passages;
    /* How often it turned slow and was soon driven again, and how often it was still slow then. */
    uint8_t jams_seen;
    uint8_t jams_held;
};

struct timed_passage {
    const struct passage *passage;
    /* Without its hour's delay. */
    double seconds;
    double weight;
};

/* From 1 to SAMPLE_MAX passages, oldest first. */
struct step_times step_times_learn(const struct timed_passage *passages, uint32_t count);

static inline double ratio_of(int16_t kept)
{
    return (double)kept / RATIO_UNIT;
}

/* NEIGHBOURS + 1 for an action that is not told apart. */
static inline uint32_t turn_index(const struct turns *turns, uint32_t neighbour)
{
    uint32_t index = NEIGHBOURS + 1;
    for (uint32_t i = 0; i < NEIGHBOURS; i++)
        index = turns->neighbours[i] == neighbour ? i : index;
    return neighbour == STANDSTILL ? NEIGHBOURS : index;
}

static inline double turn_share(const struct turns *turns, uint32_t neighbour)
{
    uint32_t index = turn_index(turns, neighbour);
    return index <= NEIGHBOURS ? ratio_of(turns->shares[index]) : 0;
}

/* Two quick turns that were never seen together must not add up to no time. */
static inline double step_median(const struct step_times *times, struct turn turn)
{
    double share =
        1 + turn_share(&times->before, turn.before) + turn_share(&times->after, turn.after);
    return times->median * MAX(share, 0.2);
}
