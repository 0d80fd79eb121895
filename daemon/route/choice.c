#include "daemon/route/choice.h"

enum {
    MAX_ACTIONS_COMPARED = 32,
    /* Smaller votes are never too close to tell apart. */
    MIN_STEADY_VOTE = 6,
};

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
        double chance = policy->network.prices->true_chances[move];
        if (chance > 0 && end != option->node && policy->cost_to_go[end] < level &&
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
    enum layer layer = voting_layer(network->prices, network->vetoed, policy->votes,
                                    actions_at(network->topology, node));
    double lowest = INFINITY;
    FOR_EACH_OPTION (option, options) {
        option->layer = layer;
        option->vote = vote_of(policy->votes, layer, option->action);
        option->cost = INFINITY;
        if (!network_can_use(network, option->action))
            continue;
        option->price = network->per_try[option->action];
        option->cost = cost_through(network_try(network, policy->cost_to_go, option->action));
        if (!option->exclusion && isinf(option->cost))
            option->exclusion = EXCLUDED_AS_DEAD_END;
        if (!option->exclusion)
            lowest = MIN(lowest, option->cost);
    }
    return lowest;
}

/* Weighs the actions at a node, and returns the cheapest that makes progress, or NULL. */
static const struct option *find_cheapest(const struct policy *policy, uint32_t node,
                                          const struct ids *available, GArray *options)
{
    options_list(&policy->network, node, available, options);
    double lowest = weigh(policy, node, options);
    double level = policy->cost_to_go[node];
    /* With the best way shut for now, progress counts from the best that is open. */
    if (available)
        level = MAX(level, lowest);
    const struct option *cheapest = NULL;
    FOR_EACH_OPTION (option, options) {
        if (option->exclusion)
            continue;
        choose_next(policy, option, level);
        if (option->next == NOWHERE)
            option->exclusion = EXCLUDED_BY_COST;
        else if (!cheapest || clearly_less(option->cost, cheapest->cost) ||
                 (!clearly_less(cheapest->cost, option->cost) &&
                  strcmp(option->name, cheapest->name) < 0))
            cheapest = option;
    }
    return cheapest;
}

static double variance_of(const struct policy *policy, const struct option *option)
{
    double noise = policy->network.prices->noise[option->action];
    return noise * noise;
}

/* Whether the noise along the two ways, until they meet, can account for the difference in cost. */
static bool is_within_noise(const struct policy *policy, const struct option *option,
                            const struct option *cheapest)
{
    const double *cost_to_go = policy->cost_to_go;
    g_autoptr(GArray) options = NULL;
    uint32_t ways[] = {option->next, cheapest->next};
    double variance = variance_of(policy, option) + variance_of(policy, cheapest);
    for (int actions = 2; clearly_less(cheapest->cost + 2 * sqrt(variance), option->cost);
         actions++) {
        uint32_t *farther = &ways[clearly_less(cost_to_go[ways[0]], cost_to_go[ways[1]])];
        if (ways[0] == ways[1] || cost_to_go[*farther] == 0 || actions == MAX_ACTIONS_COMPARED)
            return false;
        options = options ? options : options_new();
        const struct option *step = find_cheapest(policy, *farther, NULL, options);
        variance += variance_of(policy, step);
        *farther = step->next;
    }
    return true;
}

static bool passes_gate(const struct policy *policy, const struct option *option,
                        const struct option *cheapest)
{
    uint8_t traits = policy->network.prices->traits[option->action];
    if (!clearly_less(cheapest->cost, option->cost))
        return true;
    if (clearly_less(cheapest->cost + option->price / 3, option->cost))
        return false;
    if (!(traits & TRAIT_TIMED))
        return !(traits & TRAIT_UNCERTAIN);
    return option->vote > 0 && is_within_noise(policy, option, cheapest);
}

/* Where the gate has found the times alike, the vote says little, and a wider gap is still close.
 */
static bool is_close_to_top(const struct policy *policy, const struct option *option, double top)
{
    double gap = top - option->vote;
    if (top < MIN_STEADY_VOTE || gap == 0)
        return top >= MIN_STEADY_VOTE;
    if (policy->network.prices->traits[option->action] & TRAIT_TIMED)
        return 2 * gap < top;
    return 5 * gap < top && gap * gap <= 9 * (top + option->vote);
}

const struct option *policy_choose(const struct policy *policy, uint32_t node,
                                   const struct ids *available, GArray *options)
{
    const struct option *cheapest = find_cheapest(policy, node, available, options);
    if (!cheapest)
        return NULL;
    double top = 0;
    FOR_EACH_OPTION (option, options) {
        if (!option->exclusion && !passes_gate(policy, option, cheapest))
            option->exclusion = EXCLUDED_BY_COST;
        top = option->exclusion ? top : MAX(top, option->vote);
    }
    FOR_EACH_OPTION (option, options) {
        option->level = !option->exclusion && is_close_to_top(policy, option, top);
    }
    return options_winner(options);
}

uint32_t policy_move(const struct policy *policy, uint32_t node)
{
    uint32_t move = policy->moves[node];
    if (move || policy->cost_to_go[node] == 0 || isinf(policy->cost_to_go[node]))
        return move;
    g_autoptr(GArray) options = options_new();
    return policy->moves[node] = policy_choose(policy, node, NULL, options)->move;
}
