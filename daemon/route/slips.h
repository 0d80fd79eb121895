/* On a large site, a fork that seldom slips, and not far, counts as a sure step that pays for its
 * slips. What that leaves out, such as a slip on the way back from a slip, is far below the noise
 * in any estimate, and solving for it would take ten times as long. */
#pragma once

#include "daemon/route/network.h"

enum {
    MAX_EXACT_NODES = 1000,
};

static const double MAX_SLIP_CHANCE = 0.05;
/* Of the step's price. */
static const double MAX_SLIP_SHARE = 0.1;

static inline bool network_is_exact(const struct network *network)
{
    return network->topology->nodes_in_use <= MAX_EXACT_NODES;
}

/* The move that a fork nearly always makes, or 0. */
static inline uint32_t usual_move(const struct network *network, uint32_t action)
{
    FOR_EACH_OUTCOME (outcome, network->topology, action)
        if (network_outcome_chance(network, outcome) >= 1 - MAX_SLIP_CHANCE)
            return network->topology->moves_by_action.members[outcome];
    return 0;
}

/* What the usual move costs with the slips, in units of its action's price; or 0 if they matter too
 * much. They always do if a route relies on one. */
static inline double slip_factor(const struct network *network, const double *cost_to_go,
                                 uint32_t action, uint32_t end, double price)
{
    double onward = 0;
    double added = 0;
    double at_stake = 0;
    FOR_EACH_OUTCOME (outcome, network->topology, action) {
        double chance = network_outcome_chance(network, outcome);
        double beyond = cost_to_go[chance > 0 ? network->topology->outcome_ends[outcome] : end];
        onward += chance;
        added += chance * (beyond - cost_to_go[end]);
        at_stake += chance * fabs(beyond - cost_to_go[end]);
    }
    return at_stake <= MAX_SLIP_SHARE * price ? with_retries(1 + added / price, onward) : 0;
}
