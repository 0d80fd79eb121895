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
    if (guide->votes)
        guide->field = field_obtain(guide);
    return guide->field;
}

void guide_close(struct guide *guide)
{
    derived_unref(guide->field);
    derived_unref(guide->votes);
    derived_unref(guide->graph);
}

struct standing guide_standing(const struct guide *guide, uint32_t node)
{
    uint32_t top[LAYER_COUNT] = {0};
    /* Between waypoints the length is known, and votes only show where there was room to wander. */
    const struct point *positions = guide->query->topology->positions;
    bool habitual = !positions || isnan(positions[node].x);
    FOR_EACH_ID (action, actions_at(guide->query->topology, node)) {
        if (!guide_can_use(guide, action))
            continue;
        habitual &= !(guide->graph->traits[action] & TRAIT_UNCERTAIN);
        for (int layer = 0; layer < LAYER_COUNT; layer++) {
            uint32_t vote = votes_for(guide->votes, layer, action);
            top[layer] = MAX(top[layer], vote);
        }
    }
    enum layer layer = top[LAYER_PREFERRED] ? LAYER_PREFERRED : LAYER_ACTIVE;
    return (struct standing){layer, top[layer], habitual && top[layer] > 0};
}

double guide_habit(const struct guide *guide, struct standing standing, uint32_t action)
{
    uint8_t gives_time = TRAIT_TIMED | (guide->graph->measured_micrometres ? TRAIT_SURVEYED : 0);
    if (!standing.habitual || guide->graph->traits[action] & gives_time)
        return 1;
    double top = standing.top;
    double vote = votes_for(guide->votes, standing.layer, action);
    bool significant = top > vote && (top - vote) * (top - vote) > 4 * (top + vote + 1);
    if (!significant && !(standing.layer == LAYER_PREFERRED && vote == 0))
        return 1;
    return 1 + 10 * log((top + 3) / (vote + 3));
}

double guide_price(const struct guide *guide, struct standing standing, uint32_t action)
{
    double price = graph_base_cost(guide->graph, action, guide->typical_step) *
                   graph_estimate(guide->graph, action)->caution;
    if (guide->query->selection.has_models && votes_for(guide->votes, LAYER_PREFERRED, action))
        price /= TRACK_DISCOUNT;
    return price * guide_habit(guide, standing, action);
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
