/* Seconds that one request adds to some actions, for what the episodes cannot know. */
#pragma once

#include "daemon/base/ids.h"
#include "daemon/base/pool.h"

enum delay_source {
    /* The request's `extra_seconds`. */
    DELAY_STATED,
    /* Robots ahead, by the trips under way. */
    DELAY_QUEUE,
    /* The action has led this robot in a circle. That adds to its price, but not to its time. */
    DELAY_CIRCLE,
    DELAY_SOURCE_COUNT,
};

struct delay {
    uint32_t action;
    enum delay_source source;
    /* For each passage. Never negative. */
    double seconds;
};

/* All zeros is none. */
struct delays {
    /* Sorted, with at most one for an action and a source. */
    const struct delay *at;
    uint32_t count;
    /* Stands for the list among the sources of a cached result. */
    uint64_t signature;
};

/* `more` may be in any order, and delays of one action add up. */
void delays_add(struct delays *delays, const struct delay *more, uint32_t count, struct pool *pool);

/* Those of one action, without a signature. */
struct delays delays_of(struct delays delays, uint32_t action);

static inline double delay_from(struct delays delays, uint32_t action, enum delay_source source)
{
    delays = delays.count ? delays_of(delays, action) : delays;
    for (uint32_t i = 0; i < delays.count; i++)
        if (delays.at[i].source == source)
            return delays.at[i].seconds;
    return 0;
}

/* What they add to its expected time. */
static inline double delay_time(struct delays delays, uint32_t action)
{
    return delay_from(delays, action, DELAY_STATED) + delay_from(delays, action, DELAY_QUEUE);
}

/* What they add to its price. */
static inline double delay_seconds(struct delays delays, uint32_t action)
{
    double seconds = 0;
    delays = delays.count ? delays_of(delays, action) : delays;
    for (uint32_t i = 0; i < delays.count; i++)
        seconds += delays.at[i].seconds;
    return seconds;
}
