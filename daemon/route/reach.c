#include "daemon/route/reach.h"

bool reach_can_pass(const struct network *network, enum move_kind kind, uint32_t move)
{
    const struct topology *topology = network->topology;
    struct move parts = topology->moves[move];
    const struct map_edge *edge = edge_of(topology, parts.action);
    if (!parts.action || parts.to == NOWHERE || (edge && edge->move != move) ||
        (topology->illegal && topology->illegal[parts.action]))
        return false;
    return (kind == ANY_MOVE || move_chance(network->prices, network->topology, move) > 0) &&
           (kind != OPEN_MOVE ||
            (!network->vetoed[parts.action] && network_chance(network, move) > 0));
}

static void enter(struct spread spread, GArray *queue, uint32_t node, uint32_t steps)
{
    if (spread.marks[node])
        return;
    spread.marks[node] = spread.mark;
    g_array_append_vals(queue, &(struct reached){node, steps}, 1);
}

void reach_spread(const struct network *network, struct spread spread, struct ids sources,
                  GArray *reached)
{
    const struct topology *topology = network->topology;
    g_autoptr(GArray) queue =
        reached ? g_array_ref(reached) : g_array_new(false, false, sizeof(struct reached));
    FOR_EACH_ID (source, sources)
        enter(spread, queue, source, 0);
    for (uint32_t i = 0; i < queue->len; i++) {
        struct reached at = g_array_index(queue, struct reached, i);
        if (spread.direction == BACKWARD) {
            FOR_EACH_ID (move, moves_into(topology, at.node))
                if (reach_can_pass(network, spread.kind, move))
                    enter(spread, queue, move_origin(topology, move), at.steps + 1);
            continue;
        }
        FOR_EACH_ID (action, actions_at(topology, at.node))
            FOR_EACH_ID (move, moves_of(topology, action))
                if (reach_can_pass(network, spread.kind, move))
                    enter(spread, queue, topology->moves[move].to, at.steps + 1);
    }
}
