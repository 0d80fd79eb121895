/* Counts the trips that went through some place, by start and goal. */
#pragma once

#include <stdatomic.h>

#include "daemon/memory/episode_set.h"

struct demand {
    uint32_t goal;
    uint32_t start;
    uint32_t trips;
    /* Of their episodes. */
    struct recency newest;
};

struct demand_order {
    const struct memory *memory;
    struct episode_set episodes;
    /* A set. A trip counts if it made any of them. */
    struct ids moves;
    /* But not if that was a try for its goal. */
    bool spares_goals;
    const atomic_bool *cancelled;
};

/* Of struct demand, with those of one goal together. */
GArray *demand_through(const struct demand_order *order);

struct goal_demand {
    const struct demand *at;
    uint32_t count;
    uint64_t trips;
    /* How many trips each of them stands for. */
    double weight;
};

/* Of struct goal_demand. If there are more goals than the limit, the commonest fill one half, and
 * an even sample of the rest the other. */
GArray *demand_sample(const GArray *demands, uint32_t max_goals);
