/* Where a trip has to call, and what the ways between those places cost. */
#pragma once

#include "daemon/plan/origins.h"
#include "daemon/route/stop_order.h"

enum {
    /* Further ones do without the cache, so that a long trip does not push out what others need. */
    MAX_CACHED_STOPS = 32
};

/* Any node of any of the places will do. Only the end of a trip that is no tour has several. */
struct stop {
    struct place *places;
    size_t count;
};

struct stop_table {
    struct stop_costs costs;
    /* Per point: its node, or NOWHERE for the end of a trip that is no tour; and the origin from
     * which it is cheapest to reach. */
    uint32_t *nodes;
    const struct origin **origins;
};

static inline struct journey journey_to(struct journey journey, struct stop stop)
{
    journey.goals = stop.places;
    journey.goal_count = stop.count;
    return journey;
}

/* It takes a search for each point. Each stop must have a known node. */
bool stop_table_measure(struct stop_table *table, const struct query *query, struct origins origins,
                        const struct stop *stops, uint32_t count);

/* The row for a robot at this node: the start's, if the node is no point. */
uint32_t stop_table_row(const struct stop_table *table, uint32_t node);
