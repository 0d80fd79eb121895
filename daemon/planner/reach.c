#include "daemon/planner/reach.h"

bool reach_can_pass(const struct guide *guide, enum passage passage, uint32_t move)
{
    const struct topology *topology = guide->query->topology;
    struct move parts = topology->moves[move];
    const struct map_edge *edge = edge_of(topology, parts.action);
    if (!parts.action || parts.to == NOWHERE || (edge && edge->move != move) ||
        (topology->illegal && topology->illegal[parts.action]))
        return false;
    return (passage == ANY_MOVE || graph_chance(guide->graph, move) > 0) &&
           (passage != OPEN_MOVE || !guide->query->vetoed[parts.action]);
}

static void enter(struct search search, GArray *queue, uint32_t node, uint32_t steps)
{
    if (search.marks[node])
        return;
    search.marks[node] = search.mark;
    g_array_append_vals(queue, &(struct reached){node, steps}, 1);
}

void reach_spread(const struct guide *guide, struct search search, struct ids sources,
                  GArray *reached)
{
    const struct topology *topology = guide->query->topology;
    g_autoptr(GArray) queue =
        reached ? g_array_ref(reached) : g_array_new(false, false, sizeof(struct reached));
    FOR_EACH_ID (source, sources)
        enter(search, queue, source, 0);
    for (uint32_t i = 0; i < queue->len; i++) {
        struct reached at = g_array_index(queue, struct reached, i);
        if (search.direction == BACKWARD) {
            FOR_EACH_ID (move, moves_into(topology, at.node))
                if (reach_can_pass(guide, search.passage, move))
                    enter(search, queue, move_origin(topology, move), at.steps + 1);
            continue;
        }
        FOR_EACH_ID (action, actions_at(topology, at.node))
            FOR_EACH_ID (move, moves_of(topology, action))
                if (reach_can_pass(guide, search.passage, move))
                    enter(search, queue, topology->moves[move].to, at.steps + 1);
    }
}
