#include "daemon/cost/vote_prices.h"

enum {
    /* Keeping to the track of the goal episodes is this many times cheaper than leaving it. */
    TRACK_DISCOUNT = 1000,
};

enum layer voting_layer(const struct prices *prices, const bool *vetoed,
                        const struct vote_counts *votes, struct ids actions)
{
    FOR_EACH_ID (action, votes->of[LAYER_PREFERRED].count ? actions : (struct ids){0})
        if (is_usable(prices, vetoed, action) && vote_of(votes, LAYER_PREFERRED, action))
            return LAYER_PREFERRED;
    return LAYER_ACTIVE;
}

/* The factor by which a vote below the node's best raises a price. */
static double habit(uint32_t top, uint32_t vote, enum layer layer)
{
    int64_t lead = (int64_t)top - vote;
    bool matters =
        lead * lead > 4 * ((int64_t)top + vote + 1) || (layer == LAYER_PREFERRED && vote == 0);
    return matters ? 1 + 10 * log((top + 3.0) / (vote + 3.0)) : 1;
}

static void reprice_node(const struct topology *topology, const struct prices *prices,
                         const bool *vetoed, const struct vote_counts *votes, uint32_t node,
                         double *per_try)
{
    struct ids actions = actions_at(topology, node);
    enum layer layer = voting_layer(prices, vetoed, votes, actions);
    uint32_t top = 0;
    uint8_t traits = 0;
    FOR_EACH_ID (action, actions) {
        if (votes->follows_goal_episodes && vote_of(votes, LAYER_PREFERRED, action))
            per_try[action] /= TRACK_DISCOUNT;
        if (!is_usable(prices, vetoed, action))
            continue;
        top = MAX(top, vote_of(votes, layer, action));
        traits |= prices->traits[action];
    }
    /* Between waypoints the length is known, and votes only show where there was room to wander. */
    bool is_waypoint = topology->positions && !isnan(topology->positions[node].x);
    FOR_EACH_ID (action, is_waypoint || traits & TRAIT_UNCERTAIN ? (struct ids){0} : actions)
        if (prices->traits[action] & TRAIT_UNMEASURED && is_usable(prices, vetoed, action))
            per_try[action] *= habit(top, vote_of(votes, layer, action), layer);
}

double *vote_prices_new(const struct topology *topology, const struct prices *prices,
                        const bool *vetoed, const struct vote_counts *votes)
{
    if (votes->contested_nodes.count == 0 ||
        !(prices->any_traits & TRAIT_UNMEASURED || votes->follows_goal_episodes))
        return NULL;
    double *per_try = g_memdup2(prices->per_try, topology->action_count * sizeof(double));
    FOR_EACH_ID (node, votes->contested_nodes)
        reprice_node(topology, prices, vetoed, votes, node, per_try);
    return per_try;
}
