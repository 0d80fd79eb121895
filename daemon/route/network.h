/* The actions that one journey may use, what they cost and where they lead. */
#pragma once

#include "daemon/cost/vote_prices.h"

struct network {
    const struct topology *topology;
    const struct prices *prices;
    /* Per action. The prices are the context's own, or those that the votes make of them. */
    const double *per_try;
    const bool *vetoed;
};

static inline bool network_can_use(const struct network *network, uint32_t action)
{
    return is_usable(network->prices, network->vetoed, action);
}

/* What one try of an action comes to, given each node's cost to go. */
struct try_cost {
    /* The price, and the expected penalty for the outcomes with no way on. */
    double charge;
    /* The chance of another node that has a way on, and the mean cost to go from there, times it.
     */
    double onward;
    double onward_cost;
};

static inline struct try_cost network_try(const struct network *network, const double *cost_to_go,
                                          uint32_t action)
{
    const struct topology *topology = network->topology;
    struct try_cost cost = {.charge = network->per_try[action]};
    FOR_EACH_ID (move, moves_of(topology, action)) {
        uint32_t end = topology->moves[move].to;
        double chance = network->prices->chances[move];
        if (chance == 0 || end == topology->actions[action].node)
            continue;
        if (isinf(cost_to_go[end])) {
            cost.charge += chance * penalty_for(network->prices, end);
            continue;
        }
        cost.onward += chance;
        cost.onward_cost += chance * cost_to_go[end];
    }
    return cost;
}

/* The expected cost to the goal of trying an action until the robot has moved on. */
static inline double cost_through(struct try_cost cost)
{
    return cost.onward > 0 ? with_retries(cost.charge + cost.onward_cost, cost.onward) : INFINITY;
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
