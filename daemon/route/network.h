/* The actions that one journey may use, what they cost and where they lead. */
#pragma once

#include "daemon/cost/node_vote.h"
#include "daemon/route/delays.h"

struct network {
    const struct topology *topology;
    const struct prices *prices;
    /* Per action. */
    const bool *vetoed;
    /* A set of moves that no route may make, although their actions are not vetoed. */
    struct ids shunned_moves;
    /* NULL where only what can be reached is asked. */
    const struct vote_counts *votes;
    /* Per action, in place of the prices of its quote; or NULL. */
    const double *other_prices;
    /* They add to whichever prices hold, and to the expected times. */
    struct delays delays;
};

static inline bool network_can_use(const struct network *network, uint32_t action)
{
    return is_usable(network->prices, network->vetoed, action);
}

static inline double network_outcome_chance(const struct network *network, uint32_t outcome)
{
    return network->shunned_moves.count &&
                   id_set_has(network->shunned_moves,
                              network->topology->moves_by_action.members[outcome])
               ? 0
               : outcome_chance(network->prices, outcome);
}

static inline double network_chance(const struct network *network, uint32_t move)
{
    return network_outcome_chance(network, network->topology->outcomes[move]);
}

static inline struct node_vote network_vote(const struct network *network, uint32_t node)
{
    return node_vote_count(network->prices, network->votes, network->vetoed,
                           actions_at(network->topology, node));
}

/* Of a usable action, given the vote at its node. */
static inline double network_price(const struct network *network, const struct node_vote *vote,
                                   uint32_t action)
{
    double price = network->other_prices ? network->other_prices[action]
                                         : quote_of(network->prices, action)->price;
    return node_vote_factor(vote, action) * price + delay_seconds(network->delays, action);
}

/* With the action's delays. A site without any times gets none from them. */
static inline struct quote delayed_quote(const struct prices *prices, struct delays delays,
                                         uint32_t action)
{
    struct quote quote = *quote_of(prices, action);
    quote.price += delay_seconds(delays, action);
    quote.seconds +=
        prices->conditions.departure.scale.is_in_seconds ? delay_time(delays, action) : 0;
    return quote;
}

static inline struct quote network_quote(const struct network *network, uint32_t action)
{
    return delayed_quote(network->prices, network->delays, action);
}

/* What one passage of an action comes to, given each node's cost to go. */
struct passage_cost {
    /* The price, and the expected penalty for the outcomes with no way on. */
    double charge;
    /* The chance of a node that has a way on, and the mean cost to go from there, times it. */
    double onward;
    double onward_cost;
};

static inline struct passage_cost network_passage(const struct network *network,
                                                  const double *cost_to_go, uint32_t action,
                                                  double price)
{
    struct passage_cost cost = {.charge = price};
    FOR_EACH_OUTCOME (outcome, network->topology, action) {
        double beyond = cost_to_go[network->topology->outcome_ends[outcome]];
        double chance = network_outcome_chance(network, outcome);
        if (isinf(beyond)) {
            cost.charge += chance * dead_end_penalty(network->prices->conditions.departure.scale);
        } else {
            cost.onward += chance;
            cost.onward_cost += chance * beyond;
        }
    }
    return cost;
}

/* The expected cost to the goal of repeating an action until the robot has a way on. */
static inline double cost_through(struct passage_cost cost)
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
