#include "daemon/planner/guide.h"

enum {
    /* Keeping to the track of the goal episodes is this many times cheaper than leaving it. */
    TRACK_DISCOUNT = 1000,
};

bool guide_open(struct guide *guide, struct query *query)
{
    *guide = (struct guide){.query = query, .graph = graph_obtain(query)};
    if (!guide->graph)
        return false;
    guide->typical_step = graph_typical_step(guide->graph);
    guide->votes = votes_obtain(query);
    if (!guide->votes)
        return false;
    guide->poll = poll_new(query, guide->graph, guide->votes);
    guide->field = field_obtain(guide);
    return guide->field;
}

void guide_close(struct guide *guide)
{
    derived_unref(guide->field);
    derived_unref(guide->votes);
    derived_unref(guide->graph);
}

double guide_price(const struct guide *guide, struct standing standing, uint32_t action)
{
    double price = graph_base_cost(guide->graph, action, guide->typical_step) *
                   graph_estimate(guide->graph, action)->caution;
    if (guide->query->selection.has_models && votes_for(guide->votes, LAYER_PREFERRED, action))
        price /= TRACK_DISCOUNT;
    return price * habit_of(&guide->poll, standing, action);
}

double guide_penalty(const struct guide *guide, uint32_t end)
{
    return penalty_steps(end) * guide->typical_step;
}

struct spread guide_spread(const struct guide *guide, const double *cost_to_go, uint32_t action)
{
    const struct topology *topology = guide->query->topology;
    uint32_t sure_end = graph_estimate(guide->graph, action)->sure_end;
    if (sure_end && !isinf(cost_to_go[sure_end]))
        return (struct spread){.onward = 1,
                               .onward_cost = cost_to_go[sure_end],
                               .lowest_cost_to_go = cost_to_go[sure_end]};
    struct spread spread = {.lowest_cost_to_go = INFINITY};
    FOR_EACH_ID (move, moves_of(topology, action)) {
        uint32_t end = topology->moves[move].to;
        double chance = graph_chance(guide->graph, move);
        if (chance == 0 || end == topology->actions[action].node)
            continue;
        if (isinf(cost_to_go[end])) {
            spread.penalty += chance * guide_penalty(guide, end);
            continue;
        }
        spread.onward += chance;
        spread.onward_cost += chance * cost_to_go[end];
        spread.lowest_cost_to_go = MIN(spread.lowest_cost_to_go, cost_to_go[end]);
    }
    return spread;
}
