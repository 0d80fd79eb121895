/* What the episodes of one context say about each action: how long it takes and where it ends. */
#pragma once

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
    double forgiven_chance;
    uint32_t forgiven_move;
    /* 0 if no active episode took the action, and the map does not offer it. */
    uint32_t outcome_count;
    /* It can end in more than one other node. */
    bool forks;
    /* The forgiven try did not just stay put. */
    bool forgiven_a_loss;
    /* The numbers come from the preferred episodes. */
    bool preferred;
};

struct graph {
    struct derived derived;
    uint32_t node_count;
    uint32_t action_count;
    uint32_t move_count;
    /* Per move. */
    struct tally *tallies[LAYER_COUNT];
    double *chances;
    /* Per action. */
    struct estimate *estimates;
    uint32_t forking_actions;
    uint32_t taken_actions;
    uint32_t timed_actions;
    /* The sum of the timed actions' means. */
    uint64_t mean_us_total;
    /* The sums over those that also have a length, which give the speed of the site. */
    uint64_t measured_us;
    uint64_t measured_micrometres;
    double mean_length;
};

struct graph *graph_obtain(const struct query *query);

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
    const struct estimate *estimate = &graph->estimates[action];
    if (estimate->seconds > 0)
        return estimate->seconds;
    if (estimate->length == 0)
        return estimate->least_seconds > 0 ? estimate->least_seconds : typical_step;
    double pace = graph->measured_micrometres
                      ? (double)graph->measured_us / (double)graph->measured_micrometres
                      : typical_step / graph->mean_length;
    return MAX(estimate->length * pace, estimate->least_seconds);
}

/* The expected seconds of one try; 0 if nothing at all is timed. */
static inline double graph_seconds(const struct graph *graph, uint32_t action)
{
    if (graph->estimates[action].true_seconds > 0 || !graph->timed_actions)
        return graph->estimates[action].true_seconds;
    return graph_base_cost(graph, action, graph_typical_step(graph));
}

static inline double graph_true_chance(const struct graph *graph, uint32_t action, uint32_t move)
{
    const struct estimate *estimate = &graph->estimates[action];
    return move == estimate->forgiven_move ? estimate->forgiven_chance * estimate->forgiven_a_loss
                                           : graph->chances[move] * (1 - estimate->forgiven_chance);
}
