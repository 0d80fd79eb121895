#include "daemon/route/exits.h"

static bool is_plain(const struct topology *topology, const struct prices *prices, uint32_t node)
{
    FOR_EACH_ID (action, actions_at(topology, node))
        if (prices->traits[action] & (TRAIT_FORKS | TRAIT_UNMEASURED))
            return false;
    return true;
}

struct exits exits_new(const struct topology *topology, const struct prices *prices,
                       struct pool *pool)
{
    struct exits exits = {POOL_ZEROS(pool, uint32_t, topology->node_count + 1),
                          POOL_ARRAY(pool, struct exit, topology->action_count)};
    uint32_t count = 0;
    for (uint32_t node = 1; node < topology->node_count; node++) {
        FOR_EACH_ID (action, is_plain(topology, prices, node) ? actions_at(topology, node)
                                                              : (struct ids){0})
            FOR_EACH_ID (move, moves_of(topology, action))
                if (move_chance(prices, topology, move) > 0)
                    exits.at[count++] = (struct exit){
                        {move, topology->moves[move].to}, action, quote_of(prices, action)->price};
        exits.first[node + 1] = count;
    }
    return exits;
}

struct hop exits_choose(const struct exits *exits, const struct policy *policy, uint32_t node)
{
    double most = policy->cost_to_go[node] * (1 + 2 * TOLERANCE);
    uint32_t cheap_count = 0;
    uint32_t cheap = 0;
    if (!exits->first)
        return (struct hop){0};
    for (uint32_t i = exits->first[node]; i < exits->first[node + 1]; i++) {
        bool is_cheap = exits->at[i].cost + policy->cost_to_go[exits->at[i].hop.next] <= most;
        cheap_count += is_cheap;
        cheap = is_cheap ? i : cheap;
    }
    const struct exit *exit = &exits->at[cheap];
    bool is_sure = cheap_count == 1 && !policy->network.vetoed[exit->action] &&
                   !id_set_has(policy->network.shunned_moves, exit->hop.move);
    return is_sure ? exit->hop : (struct hop){0};
}
