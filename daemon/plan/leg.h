/* The stages of a plan that depend on its goals and on what is closed: votes, the prices that they
 * make, the cost to go, and forecasts. */
#pragma once

#include "daemon/evidence/votes.h"
#include "daemon/plan/query.h"
#include "daemon/route/forecast.h"

/* From one node to the first goal reached. */
struct leg {
    const struct query *query;
    struct journey journey;
    /* A set. */
    struct ids goals;
    struct barriers barriers;
    struct marks marks;
    const struct votes *votes;
    struct policy policy;
    /* For the cache. */
    struct cache_key key;
    struct sources sources;
};

/* It lasts as long as the workspace's results. The journey's start and some goal must be known. */
bool leg_open(struct leg *leg, const struct query *query, struct journey journey);

/* For a robot that takes these steps, if any, and then follows the default rule. */
bool leg_forecast(const struct leg *leg, const struct option *steps, uint32_t count,
                  struct forecast *forecast);

/* The query's network with the context's own prices, for questions that the votes do not touch. */
static inline struct network network_within(const struct query *query,
                                            const struct barriers *barriers)
{
    return (struct network){query->memory->topology, query->costs.prices,
                            query->costs.prices->per_try, barriers->vetoed};
}
