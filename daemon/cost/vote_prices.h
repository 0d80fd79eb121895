/* Where nothing is timed the vote is the only evidence of quality, and it sets the prices. */
#pragma once

#include "daemon/cost/prices.h"

struct vote_counts {
    /* Per action. Actions beyond the end have no votes. */
    struct packed of[LAYER_COUNT];
    /* At other nodes no action has enough votes to change a price. */
    struct ids contested_nodes;
    /* The preferred votes are those of goal episodes. */
    bool follows_goal_episodes;
};

enum {
    /* A smaller lead is never significant. */
    MIN_STRONG_VOTE = 5
};

static inline uint32_t vote_of(const struct vote_counts *votes, enum layer layer, uint32_t action)
{
    return action < votes->of[layer].count ? (uint32_t)packed_get(&votes->of[layer], action) : 0;
}

static inline bool is_usable(const struct prices *prices, const bool *vetoed, uint32_t action)
{
    return prices->traits[action] & TRAIT_TAKEN && !vetoed[action];
}

/* Whose votes count among the actions of one node. */
enum layer voting_layer(const struct prices *prices, const bool *vetoed,
                        const struct vote_counts *votes, struct ids actions);

/* The price of a try of each action on the way to the votes' goals, or NULL if the votes change
 * none. The caller frees it. */
double *vote_prices_new(const struct topology *topology, const struct prices *prices,
                        const bool *vetoed, const struct vote_counts *votes);
