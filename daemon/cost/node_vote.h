/* How the votes toward some goals change the prices at one node. */
#pragma once

#include "daemon/cost/prices.h"

struct vote_counts {
    /* Per action. Actions beyond the end have no votes. */
    struct packed of[LAYER_COUNT];
    /* No action at another node has a vote. */
    struct ids nodes;
    /* The preferred votes are those of goal episodes. */
    bool follows_goal_episodes;
};

struct node_vote {
    const struct prices *prices;
    const struct vote_counts *counts;
    /* Whose votes count here, and how many they are. */
    enum layer layer;
    double total;
    /* That of the likeliest action. */
    double least_surprise;
};

static inline uint32_t vote_of(const struct vote_counts *votes, enum layer layer, uint32_t action)
{
    return action < votes->of[layer].count ? (uint32_t)packed_get(&votes->of[layer], action) : 0;
}

static inline bool is_usable(const struct prices *prices, const bool *vetoed, uint32_t action)
{
    return prices->traits[action] & TRAIT_TAKEN && !vetoed[action];
}

/* If not, every factor is that of a node without votes. */
bool votes_change_prices(const struct prices *prices, const struct vote_counts *counts);

struct node_vote node_vote_count(const struct prices *prices, const struct vote_counts *counts,
                                 const bool *vetoed, struct ids actions);

/* The factor on the price of one of the node's usable actions. */
double node_vote_factor(const struct node_vote *vote, uint32_t action);
