#include "daemon/planner/guided.h"

enum {
    MAX_ACTIONS_COMPARED = 32,
    /* Smaller votes are never too close to tell apart. */
    MIN_STEADY_VOTE = 6,
};

static bool is_better_next(const struct guide *guide, const struct option *option, uint32_t end,
                           double chance, double level)
{
    double cost = guide->field->cost_to_go[end];
    double rival_cost = guide->field->cost_to_go[option->next];
    /* An outcome that is lower only by rounding is a last resort. */
    bool both_or_neither_lower = clearly_less(cost, level) == clearly_less(rival_cost, level);
    if (option->next != NOWHERE && both_or_neither_lower && chance != option->chance)
        return chance > option->chance;
    if (!both_or_neither_lower || clearly_less(cost, rival_cost) || clearly_less(rival_cost, cost))
        return cost < rival_cost;
    return strcmp(node_name(guide->query->memory, end),
                  node_name(guide->query->memory, option->next)) < 0;
}

/* Picks the likeliest outcome whose cost to go is below `level`. */
static void choose_next(const struct guide *guide, struct option *option, double level)
{
    const struct topology *topology = guide->query->topology;
    const uint32_t *sure_move = &graph_estimate(guide->graph, option->action)->sure_move;
    FOR_EACH_ID (move,
                 *sure_move ? ((struct ids){sure_move, 1}) : moves_of(topology, option->action)) {
        uint32_t end = *sure_move ? graph_estimate(guide->graph, option->action)->sure_end
                                  : topology->moves[move].to;
        double chance = *sure_move ? 1 : graph_true_chance(guide->graph, option->action, move);
        if (chance > 0 && end != option->node && guide->field->cost_to_go[end] < level &&
            is_better_next(guide, option, end, chance, level)) {
            option->next = end;
            option->move = move;
            option->chance = chance;
        }
    }
}

/* Returns the lowest cost among the options that can be taken. */
static double weigh(const struct guide *guide, uint32_t node, GArray *options)
{
    struct standing standing = standing_at(&guide->poll, node);
    double lowest = INFINITY;
    FOR_EACH_OPTION (option, options) {
        option->layer = standing.layer;
        option->vote = votes_for(guide->votes, standing.layer, option->action);
        option->cost = INFINITY;
        if (!guide_can_use(guide, option->action))
            continue;
        option->price = guide_price(guide, standing, option->action);
        option->cost = guide_cost(option->price,
                                  guide_spread(guide, guide->field->cost_to_go, option->action));
        if (!option->veto && isinf(option->cost))
            option->veto = VETO(DEAD_END);
        if (!option->veto)
            lowest = MIN(lowest, option->cost);
    }
    return lowest;
}

/* Weighs the actions at a node, and returns the cheapest that makes progress, or NULL. */
static const struct option *survey(const struct guide *guide, uint32_t node, bool now,
                                   GArray *options)
{
    options_list(guide, node, now, options);
    double lowest = weigh(guide, node, options);
    double level = guide->field->cost_to_go[node];
    /* With the best way shut for now, progress counts from the best that is open. */
    if (now && guide->query->request->n_available_actions)
        level = MAX(level, lowest);
    const struct option *cheapest = NULL;
    FOR_EACH_OPTION (option, options) {
        if (option->veto)
            continue;
        choose_next(guide, option, level);
        if (option->next == NOWHERE)
            option->veto = VETO(NO_PROGRESS);
        else if (!cheapest || clearly_less(option->cost, cheapest->cost) ||
                 (!clearly_less(cheapest->cost, option->cost) &&
                  strcmp(option->name, cheapest->name) < 0))
            cheapest = option;
    }
    return cheapest;
}

static double variance_of(const struct guide *guide, const struct option *option)
{
    double noise = graph_estimate(guide->graph, option->action)->noise;
    return noise * noise;
}

/* Whether the noise along the two ways, until they meet, can account for the difference in cost. */
static bool is_within_noise(const struct guide *guide, const struct option *option,
                            const struct option *cheapest)
{
    const double *cost_to_go = guide->field->cost_to_go;
    g_autoptr(GArray) options = NULL;
    uint32_t ways[] = {option->next, cheapest->next};
    double variance = variance_of(guide, option) + variance_of(guide, cheapest);
    for (int actions = 2; clearly_less(cheapest->cost + 2 * sqrt(variance), option->cost);
         actions++) {
        uint32_t *farther = &ways[clearly_less(cost_to_go[ways[0]], cost_to_go[ways[1]])];
        if (ways[0] == ways[1] || cost_to_go[*farther] == 0 || actions == MAX_ACTIONS_COMPARED)
            return false;
        options = options ? options : options_new();
        const struct option *step = survey(guide, *farther, false, options);
        variance += variance_of(guide, step);
        *farther = step->next;
    }
    return true;
}

static bool passes_gate(const struct guide *guide, const struct option *option,
                        const struct option *cheapest)
{
    const struct estimate *estimate = graph_estimate(guide->graph, option->action);
    if (!clearly_less(cheapest->cost, option->cost))
        return true;
    if (clearly_less(cheapest->cost + option->price / 3, option->cost))
        return false;
    if (estimate->seconds == 0)
        return estimate->outcome_count == 1;
    return option->vote > 0 && is_within_noise(guide, option, cheapest);
}

/* Where the gate has found the times alike, the vote says little, and a wider gap is still close.
 */
static bool is_close_to_top(const struct guide *guide, const struct option *option, double top)
{
    double gap = top - option->vote;
    if (top < MIN_STEADY_VOTE || gap == 0)
        return top >= MIN_STEADY_VOTE;
    if (graph_estimate(guide->graph, option->action)->seconds > 0)
        return 2 * gap < top;
    return 5 * gap < top && gap * gap <= 9 * (top + option->vote);
}

const struct option *guided_choose(const struct guide *guide, uint32_t node, bool now,
                                   GArray *options)
{
    const struct option *cheapest = survey(guide, node, now, options);
    if (!cheapest)
        return NULL;
    double top = 0;
    FOR_EACH_OPTION (option, options) {
        if (!option->veto && !passes_gate(guide, option, cheapest))
            option->veto = VETO(NO_PROGRESS);
        top = option->veto ? top : MAX(top, option->vote);
    }
    FOR_EACH_OPTION (option, options) {
        option->level = !option->veto && is_close_to_top(guide, option, top);
    }
    return options_winner(options);
}
