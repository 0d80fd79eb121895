/* What the episodes of one context say about each action: how long it takes and where it ends. */
#pragma once

#include "daemon/planner/pages.h"
#include "daemon/planner/query.h"

/* Integers, so that the order of arrival cannot matter. */
struct tally {
    unsigned __int128 squared_ms;
    uint64_t total_ms;
    uint32_t tries;
    uint32_t timed_tries;
} __attribute__((packed, aligned(8)));

static inline void tally_add(struct tally *tally, uint64_t duration, int sign)
{
    tally->tries += (uint32_t)sign;
    if (duration == UNTIMED)
        return;
    uint64_t ms = duration - 1;
    tally->timed_tries += (uint32_t)sign;
    tally->total_ms += (uint64_t)sign * ms;
    tally->squared_ms += (unsigned __int128)(sign * (int64_t)(ms * ms));
}

/* Prices leave out a forgiven failure. Forecasts, and the fields called "true", do not. */
struct estimate {
    /* The mean of a try; 0 if untimed. */
    double seconds;
    double true_seconds;
    /* The standard error of that mean. */
    double noise;
    /* In metres; 0 if unknown. */
    double length;
    /* What the map says a try takes at least or, without a length, exactly. */
    double least_seconds;
    /* The factor that makes a little-tried action dearer. */
    double caution;
    /* For an action that always ends at one other node, that move and that node; otherwise 0. */
    uint32_t sure_move;
    uint32_t sure_end;
    /* The move to an unknown place, or 0. */
    uint32_t unknown_move;
    /* 0 if no active episode took the action, and the map does not offer it. */
    unsigned outcome_count : 24;
    /* It can end in more than one other node. */
    bool forks : 1;
    bool has_forgiven : 1;
    /* The numbers come from the preferred episodes. */
    bool preferred : 1;
    /* Its cost changes with the typical step or the speed of the site. */
    bool floats : 1;
};

G_STATIC_ASSERT(PAGE_BYTES % sizeof(struct estimate) == 0 &&
                PAGE_BYTES % sizeof(struct tally) == 0);

/* What the vote needs to know about an action, in a form that stays in the processor's cache. */
enum trait {
    TRAIT_TAKEN = 1,
    TRAIT_UNCERTAIN = 2,
    TRAIT_TIMED = 4,
    /* The map gives its length or its time. */
    TRAIT_SURVEYED = 8,
    TRAIT_FORKS = 16,
};

struct graph {
    struct derived derived;
    /* Encoded, so that the graph can be brought up to date without a request. */
    GBytes *context;
    uint64_t topology_serial;
    /* The episodes of each layer. */
    struct episode_set members[LAYER_COUNT];
    /* Per move. */
    struct pages tallies[LAYER_COUNT];
    struct pages chances;
    /* Only for the actions with a forgiven failure. */
    struct pages true_chances;
    /* Per action. */
    struct pages estimates;
    uint8_t *traits;
    uint32_t trait_count;
    /* Per arrival of the topology, graph_arrival_cost at the base price; and no more than the
     * least. */
    double *arrival_costs;
    double cheapest_arrival;
    uint32_t floating_actions;
    uint32_t forking_actions;
    uint32_t taken_actions;
    uint32_t timed_actions;
    /* The sum of the timed actions' means. */
    uint64_t mean_us_total;
    /* The sums over those that also have a length, which give the speed of the site. */
    uint64_t measured_us;
    uint64_t measured_micrometres;
    double mean_length;
    /* A map gives lengths, so there are times to expect before any has been measured. */
    bool has_scale;
};

/* Also lends the graph's members to the query's selection, so keep the graph while the query is
 * used. */
struct graph *graph_obtain(struct query *query);

/* Brings the graphs in use up to a version that is about to be published, if it differs so much
 * from the last that doing so would hold up plans. */
void graphs_prepare(struct cache *cache, const struct memory *last, const struct memory *next);

static inline const struct estimate *graph_estimate(const struct graph *graph, uint32_t action)
{
    return PAGES_GET(&graph->estimates, struct estimate, action);
}

static inline double graph_chance(const struct graph *graph, uint32_t move)
{
    return *PAGES_GET(&graph->chances, double, move);
}

/* By active episodes. */
static inline uint32_t graph_tries(const struct graph *graph, uint32_t move)
{
    return PAGES_GET(&graph->tallies[LAYER_ACTIVE], struct tally, move)->tries;
}

/* Then a robot may get almost anywhere, and otherwise it stays near its route. */
static inline bool graph_forks_widely(const struct graph *graph)
{
    return graph->forking_actions > graph->taken_actions / 8;
}

/* The price of an outcome with no way on, in typical steps. A robot that lost track of where it is
 * usually gets going again. One in a dead end does not. */
static inline double penalty_steps(uint32_t end)
{
    return end == NOWHERE ? 100 : 1000;
}

/* The cost of trying an action until it makes this move, if no other outcome takes the robot
 * anywhere. That is exact unless the action forks. INFINITY if the move leads nowhere new. */
double graph_arrival_cost(const struct graph *graph, const struct topology *topology, uint32_t move,
                          double price);

/* What an untimed step of unknown length is taken to cost. */
static inline double graph_typical_step(const struct graph *graph)
{
    if (graph->timed_actions)
        return (double)graph->mean_us_total / graph->timed_actions / 1e6;
    return graph->mean_length > 0 ? graph->mean_length : 1;
}

/* The mean of a try if it is timed, and otherwise a guess on the same scale. */
static inline double graph_base_cost(const struct graph *graph, uint32_t action,
                                     double typical_step)
{
    const struct estimate *estimate = graph_estimate(graph, action);
    if (estimate->seconds > 0)
        return estimate->seconds;
    if (estimate->length == 0)
        return estimate->least_seconds > 0 ? estimate->least_seconds : typical_step;
    double pace = graph->measured_micrometres
                      ? (double)graph->measured_us / (double)graph->measured_micrometres
                      : typical_step / graph->mean_length;
    return MAX(estimate->length * pace, estimate->least_seconds);
}

/* The expected seconds of one try; 0 if there is nothing to go by. */
static inline double graph_seconds(const struct graph *graph, uint32_t action)
{
    if (graph_estimate(graph, action)->true_seconds > 0 ||
        !(graph->timed_actions || graph->has_scale))
        return graph_estimate(graph, action)->true_seconds;
    return graph_base_cost(graph, action, graph_typical_step(graph));
}

static inline double graph_true_chance(const struct graph *graph, uint32_t action, uint32_t move)
{
    return *PAGES_GET(graph_estimate(graph, action)->has_forgiven ? &graph->true_chances
                                                                  : &graph->chances,
                      double, move);
}
