#include "daemon/route/choice.h"

#include <stdatomic.h>

static bool is_better_next(const struct policy *policy, const struct option *option, uint32_t end,
                           double chance, double level)
{
    double cost = policy->cost_to_go[end];
    double rival_cost = policy->cost_to_go[option->next];
    /* An outcome that is lower only by rounding is a last resort. */
    bool both_or_neither_lower = clearly_less(cost, level) == clearly_less(rival_cost, level);
    if (option->next != NOWHERE && both_or_neither_lower && chance != option->chance)
        return chance > option->chance;
    if (!both_or_neither_lower || clearly_less(cost, rival_cost) || clearly_less(rival_cost, cost))
        return cost < rival_cost;
    char *const *names = policy->network.topology->node_names;
    return strcmp(names[end], names[option->next]) < 0;
}

/* Picks the likeliest outcome whose cost to go is below `level`. */
static void choose_next(const struct policy *policy, struct option *option, double level)
{
    const struct topology *topology = policy->network.topology;
    FOR_EACH_ID (move, moves_of(topology, option->action)) {
        uint32_t end = topology->moves[move].to;
        double chance = network_chance(&policy->network, move);
        if (chance > 0 && policy->cost_to_go[end] < level &&
            is_better_next(policy, option, end, chance, level)) {
            option->next = end;
            option->move = move;
            option->chance = chance;
        }
    }
}

/* Returns the lowest cost among the options that can be taken. */
static double weigh(const struct policy *policy, uint32_t node, GArray *options)
{
    const struct network *network = &policy->network;
    struct node_vote vote = network_vote(network, node);
    double lowest = INFINITY;
    FOR_EACH_OPTION (option, options) {
        option->layer = vote.layer;
        option->vote = vote_of(network->votes, vote.layer, option->action);
        option->cost = INFINITY;
        if (!network_can_use(network, option->action))
            continue;
        option->price = network_price(network, &vote, option->action);
        option->cost = cost_through(
            network_passage(network, policy->cost_to_go, option->action, option->price));
        if (!option->exclusion && isinf(option->cost))
            option->exclusion = EXCLUDED_AS_DEAD_END;
        if (!option->exclusion)
            lowest = MIN(lowest, option->cost);
    }
    return lowest;
}

const struct option *policy_choose(const struct policy *policy, uint32_t node,
                                   const struct ids *available, GArray *options)
{
    options_list(&policy->network, node, available, options);
    double lowest = weigh(policy, node, options);
    /* With the best way shut for now, progress counts from the best that is open. */
    double level = available ? MAX(policy->cost_to_go[node], lowest) : policy->cost_to_go[node];
    FOR_EACH_OPTION (option, options) {
        if (option->exclusion)
            continue;
        choose_next(policy, option, level);
        if (option->next == NOWHERE)
            option->exclusion = EXCLUDED_BY_COST;
    }
    /* Only a step that lowers the cost to go can win, so that no rounding leads in a circle. */
    const struct option *winner = options_winner(options);
    FOR_EACH_OPTION (option, options)
        if (!option->exclusion && clearly_less(winner->cost, option->cost))
            option->exclusion = EXCLUDED_BY_COST;
    return winner;
}

struct hop policy_hop(const struct policy *policy, uint32_t node)
{
    struct hop hop = atomic_load_explicit(&policy->hops[node], memory_order_relaxed);
    if (hop.move || policy->cost_to_go[node] == 0 || isinf(policy->cost_to_go[node]))
        return hop;
    g_autoptr(GArray) options = options_new();
    const struct option *winner = policy_choose(policy, node, NULL, options);
    hop = (struct hop){winner->move, winner->next};
    atomic_store_explicit(&policy->hops[node], hop, memory_order_relaxed);
    return hop;
}

void policy_list_moves(const struct policy *policy, uint32_t node, GArray *moves)
{
    for (struct hop hop = {.next = node}; (hop = policy_hop(policy, hop.next)).move;)
        id_array_add(moves, hop.move);
}

void policy_follow(const struct policy *policy, const struct option *first, GArray *steps)
{
    uint32_t described = g_array_append_vals(steps, first, 1)->len;
    for (struct hop hop = {.next = first->next}; (hop = policy_hop(policy, hop.next)).move;)
        g_array_append_vals(steps, &(struct option){.move = hop.move}, 1);
    /* In a loop of its own, no step waits for the one before. */
    for (; described < steps->len; described++)
        *option_at(steps, described) =
            option_of_move(&policy->network, option_at(steps, described)->move);
}
