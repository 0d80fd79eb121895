/* The stages of a plan that depend on its goals and on what is closed: votes, the prices that they
 * make, the cost to go, and forecasts. */
#pragma once

#include "daemon/cost/arrival.h"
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
    uint64_t votes_serial;
    uint64_t policy_serial;
};

enum voting {
    WITH_VOTES,
    /* The leg has no marks or votes. Where every action is measured, only its ties differ. */
    WITHOUT_VOTES,
};

/* It lasts as long as the workspace's results. The journey's start and some goal must be known. */
bool leg_open_as(struct leg *leg, const struct query *query, struct journey journey,
                 enum voting voting);

static inline bool leg_open(struct leg *leg, const struct query *query, struct journey journey)
{
    return leg_open_as(leg, query, journey, WITH_VOTES);
}

/* The same leg under other conditions: at a trial's prices, with nothing closed, with nothing
 * closed or disrupted, and with other delays. */
bool leg_on_trial(const struct leg *leg, struct leg *other);
bool leg_reopened(const struct leg *leg, struct leg *other);
bool leg_as_usual(const struct leg *leg, struct leg *other);
bool leg_with_delays(const struct leg *leg, struct delays delays, struct leg *other);

/* For a robot that takes these steps, if any, and then follows the default rule. */
bool leg_forecast(const struct leg *leg, const struct option *steps, uint32_t count,
                  struct forecast *forecast);

/* For the same robot, given the seconds of its forecast. There is at least one step. */
struct trip_time leg_time(const struct leg *leg, const GArray *steps, double expected_seconds);

/* For one that makes these moves. */
struct trip_time stretch_time(const struct query *query, struct stretch stretch,
                              double expected_seconds);

/* From standstill to standstill. */
static inline struct trip_time route_time(const struct query *query, struct ids moves,
                                          double expected_seconds)
{
    return stretch_time(query, (struct stretch){.moves = moves}, expected_seconds);
}

/* The query's network, without votes. */
static inline struct network network_within(const struct query *query,
                                            const struct barriers *barriers)
{
    return (struct network){query->memory->topology, query->costs.prices, barriers->vetoed,
                            .shunned_moves = barriers->shunned_moves, .delays = query->delays};
}
