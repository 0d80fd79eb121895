#include "daemon/planner/guided.h"

/* Picks the likeliest outcome whose cost to go is below `level`. */
static void choose_next(const struct guide *guide, struct option *option, double level)
{
    const struct query *query = guide->query;
    const double *cost_to_go = guide->field->cost_to_go;
    FOR_EACH_ID (move, moves_of(query->topology, option->action)) {
        uint32_t end = query->topology->moves[move].to;
        double chance = guide->graph->chances[move];
        if (chance == 0 || end == option->node || !(cost_to_go[end] < level))
            continue;
        double cost = cost_to_go[end];
        double rival_cost = cost_to_go[option->next];
        bool better;
        if (option->next == NOWHERE)
            better = true;
        else if (clearly_less(cost, level) != clearly_less(rival_cost, level))
            better = cost < rival_cost;
        else if (chance != option->chance)
            better = chance > option->chance;
        else if (clearly_less(cost, rival_cost) || clearly_less(rival_cost, cost))
            better = cost < rival_cost;
        else
            better =
                strcmp(node_name(query->memory, end), node_name(query->memory, option->next)) < 0;
        if (better) {
            option->next = end;
            option->chance = chance;
        }
    }
}

/* Returns the lowest cost among the options that can be taken. */
static double weigh(const struct guide *guide, uint32_t node, GArray *options)
{
    struct standing standing = guide_standing(guide, node);
    double lowest = INFINITY;
    FOR_EACH_OPTION (option, options) {
        option->layer = standing.layer;
        option->vote = votes_for(guide->votes, standing.layer, option->action);
        option->cost = INFINITY;
        if (!guide_can_use(guide, option->action))
            continue;
        option->price = guide_price(guide, standing, option->action);
        option->cost = guide_cost(guide, option->price,
                                  guide_spread(guide, guide->field->cost_to_go, option->action));
        if (!option->veto && isinf(option->cost))
            option->veto = VETO(DEAD_END);
        if (!option->veto)
            lowest = MIN(lowest, option->cost);
    }
    return lowest;
}

static double slack(const struct guide *guide, const struct option *option,
                    const struct option *cheapest)
{
    const struct estimate *estimate = &guide->graph->estimates[option->action];
    if (estimate->outcome_count > 1)
        return 0;
    if (estimate->seconds == 0)
        return option->price / 3;
    double other_noise = guide->graph->estimates[cheapest->action].noise;
    return MIN(option->price / 3,
               sqrt(estimate->noise * estimate->noise + other_noise * other_noise));
}

static void apply_gate(const struct guide *guide, GArray *options, double level)
{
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
    FOR_EACH_OPTION (option, options)
        if (cheapest && !option->veto &&
            clearly_less(cheapest->cost + slack(guide, option, cheapest), option->cost))
            option->veto = VETO(NO_PROGRESS);
}

const struct option *guided_choose(const struct guide *guide, uint32_t node, bool now,
                                   GArray *options)
{
    options_list(guide, node, now, options);
    double lowest = weigh(guide, node, options);
    double level = guide->field->cost_to_go[node];
    /* With the best way shut for now, progress counts from the best that is open. */
    if (now && guide->query->request->n_available_actions)
        level = MAX(level, lowest);
    apply_gate(guide, options, level);
    return options_winner(options);
}

bool guided_complete_route(const struct guide *guide, GArray *route)
{
    g_autoptr(GArray) options = options_new();
    for (uint32_t node = option_at(route, 0)->next; guide->field->cost_to_go[node] > 0;) {
        if (!effort_spend(guide->query->effort, EFFORT_PER_STATE))
            return false;
        const struct option *winner = guided_choose(guide, node, false, options);
        g_assert(winner);
        g_array_append_vals(route, winner, 1);
        node = winner->next;
    }
    return true;
}
