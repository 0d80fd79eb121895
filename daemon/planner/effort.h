/* Lets a plan give up before work that would hold up the event loop.
 *
 * A planner function that returns false or NULL has given up. What it finished stays cached, and
 * the caller starts over on a worker thread. */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

struct effort {
    /* Estimated, not measured. */
    int64_t nanoseconds_left;
    /* A cached result from a later version normally ends the attempt, since starting over on that
     * version is far cheaper than rebuilding the old one. This rebuilds. */
    bool insists;
    /* The version is not published yet, so the cache must go on serving the one before. */
    bool ahead;
    /* Nobody waits for this plan. It is made to leave work done for later ones. */
    bool is_spare;
    /* Set by a plan that has found such work. */
    bool wants_spare;
    /* If not NULL, becomes true once nobody waits for the result. */
    const atomic_bool *abandoned;
};

#define UNLIMITED_EFFORT ((struct effort){INT64_MAX, .insists = true})

/* Rough costs in nanoseconds. */
enum {
    EFFORT_PER_MOVE_READ = 1,
    EFFORT_PER_EPISODE_READ = 10,
    EFFORT_PER_MOVE_SEARCHED = 4,
    EFFORT_PER_STATE = 100,
};

static inline bool effort_spend(struct effort *effort, uint64_t nanoseconds)
{
    effort->nanoseconds_left -= (int64_t)nanoseconds;
    return effort->nanoseconds_left >= 0;
}

/* Only work that would not be cached may stop for this. */
static inline bool effort_is_abandoned(const struct effort *effort)
{
    return effort->abandoned && *effort->abandoned;
}
