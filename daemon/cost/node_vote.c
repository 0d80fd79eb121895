#include "daemon/cost/node_vote.h"

#include "daemon/cost/vote_price.h"

enum {
    /* Keeping to the track of the goal episodes is this many times cheaper than leaving it. */
    TRACK_DISCOUNT = 1000,
};

bool votes_change_prices(const struct prices *prices, const struct vote_counts *counts)
{
    return counts->follows_goal_episodes ||
           (prices->any_traits & TRAIT_UNMEASURED &&
            (!prices->conditions.is_random || counts->of[LAYER_PREFERRED].count));
}

struct node_vote node_vote_count(const struct prices *prices, const struct vote_counts *counts,
                                 const bool *vetoed, struct ids actions)
{
    if (!counts->of[LAYER_PREFERRED].count && !votes_change_prices(prices, counts))
        return (struct node_vote){prices, counts, .layer = LAYER_ACTIVE};
    double totals[LAYER_COUNT] = {0};
    FOR_EACH_ID (action, actions)
        for (int layer = 0; layer < LAYER_COUNT && is_usable(prices, vetoed, action); layer++)
            totals[layer] += vote_of(counts, layer, action);
    enum layer layer = totals[LAYER_PREFERRED] > 0 ? LAYER_PREFERRED : LAYER_ACTIVE;
    struct node_vote vote = {prices, counts, layer, totals[layer], INFINITY};
    bool is_needed = vote.total > 0 && prices->any_traits & TRAIT_UNMEASURED &&
                     prices->conditions.departure.scale.is_in_seconds;
    FOR_EACH_ID (action, is_needed ? actions : (struct ids){0})
        if (is_usable(prices, vetoed, action))
            vote.least_surprise =
                fmin(vote.least_surprise, surprise(vote_of(counts, layer, action), vote.total,
                                                   share_of(prices, action)));
    return vote;
}

static double habit(const struct node_vote *vote, double own, double share)
{
    const struct conditions *conditions = &vote->prices->conditions;
    if (conditions->is_random)
        return 1;
    if (!conditions->departure.scale.is_in_seconds)
        return unscaled_vote_factor(own, vote->total, share);
    /* Beside real seconds, the likeliest action must cost no less than its guess. */
    return vote->total > 0 ? 1 + surprise(own, vote->total, share) - vote->least_surprise : 1;
}

double node_vote_factor(const struct node_vote *vote, uint32_t action)
{
    double factor = 1;
    double own = vote_of(vote->counts, vote->layer, action);
    bool is_preferred = vote->layer == LAYER_PREFERRED;
    if (vote->prices->traits[action] & TRAIT_UNMEASURED) {
        factor = habit(vote, own, share_of(vote->prices, action));
        /* Leaving the way of the preferred episodes: three steps for one of them, more for more. */
        factor += is_preferred && own == 0 ? 10 * log(1 + vote->total / 3) : 0;
    }
    return is_preferred && own > 0 && vote->counts->follows_goal_episodes ? factor / TRACK_DISCOUNT
                                                                          : factor;
}
