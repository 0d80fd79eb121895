/* The guided rule's view of one journey: estimates, votes, prices and the cost to go. */
#pragma once

#include <math.h>

#include "daemon/planner/habit.h"

/* What lies ahead of a robot. A trip that does not arrive counts 0 steps and seconds. */
struct prospect {
    double arrival;
    double steps;
    double seconds;
};

/* What a field was derived from. */
struct sources {
    uint64_t graph_serial;
    uint64_t votes_serial;
    uint64_t veto_signature;
};

struct field {
    struct derived derived;
    struct sources sources;
    /* A search may stop once it has all that one request needs. Costs from here on are then too
     * high. */
    double horizon;
    struct routes *routes;
    /* Per node, where actions fork widely, once a request has worked them out; or NULL. */
    struct prospect *_Atomic prospects;
    /* Per node; INFINITY where there is no way on. Every other node but a goal has a usable action
     * with an outcome that is strictly lower. */
    double cost_to_go[];
};

struct guide {
    const struct query *query;
    struct graph *graph;
    struct votes *votes;
    struct field *field;
    double typical_step;
    struct poll poll;
};

/* Call guide_close even if this gives up. */
bool guide_open(struct guide *guide, struct query *query);
void guide_close(struct guide *guide);

double guide_price(const struct guide *guide, struct standing standing, uint32_t action);

/* For an outcome with no way on. */
double guide_penalty(const struct guide *guide, uint32_t end);

/* Where the tries of an action end. */
struct spread {
    /* The chance of another node that has a way on, and the mean cost to go from there, times it.
     */
    double onward;
    double onward_cost;
    /* The expected penalty for places that have none. */
    double penalty;
    double lowest_cost_to_go;
};

struct spread guide_spread(const struct guide *guide, const double *cost_to_go, uint32_t action);

/* The expected cost to the goal of trying an action until the robot has moved on. */
static inline double guide_cost(double price, struct spread spread)
{
    if (spread.onward == 0)
        return INFINITY;
    return (price + spread.penalty + spread.onward_cost) / spread.onward;
}

static inline bool guide_can_use(const struct guide *guide, uint32_t action)
{
    return is_usable(guide->graph->traits, guide->query->vetoed, action);
}

/* Costs are never negative, so their bits compare as they do. On integers the compiler can choose
 * without a branch, and these choices are too even for the processor to guess. */
static inline uint64_t bits_of(double cost)
{
    uint64_t bits;
    memcpy(&bits, &cost, sizeof(bits));
    return bits;
}

/* The cost to go one step earlier. A tiny step must not vanish in a huge sum. */
static inline double cost_before(double cost_to_go, double step)
{
    uint64_t bits = MAX(bits_of(cost_to_go + step), bits_of(cost_to_go) + 1);
    double cost;
    memcpy(&cost, &bits, sizeof(cost));
    return cost;
}

/* Equal sums may round differently when their terms arrived in another order. */
#define TOLERANCE 1e-9

static inline bool clearly_less(double a, double b)
{
    return a < b * (1 - TOLERANCE);
}

/* Returns a reference, or NULL on giving up. */
struct field *field_obtain(const struct guide *guide);
