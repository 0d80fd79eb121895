#include "daemon/memory/topology.h"

static void measure_in_space(struct topology *topology, const struct space *space)
{
    topology->positions = g_new(struct point, topology->node_count);
    topology->lengths = g_new0(double, topology->action_count);
    topology->illegal = g_new0(bool, topology->action_count);
    for (uint32_t node = 0; node < topology->node_count; node++)
        topology->positions[node] = (struct point){NAN, NAN};
    for (uint32_t i = 0; i < space->waypoints.count; i++)
        topology->positions[space->nodes[i]] = space->waypoints.points[i];
    topology->mean_length = space->waypoints.spacing;
    for (uint32_t move = 1; move < topology->move_count; move++) {
        uint32_t action = topology->moves[move].action;
        struct point from = topology->positions[move_origin(topology, move)];
        struct point to = topology->positions[topology->moves[move].to];
        double length = point_distance(from, to);
        if (isnan(length))
            continue;
        topology->lengths[action] = MAX(topology->lengths[action], length);
        topology->illegal[action] |=
            !line_is_clear(space->walls, space->definition->clearance, from, to, false);
    }
}

struct topology *topology_new(const struct catalog *catalog, const uint32_t *move_uses,
                              const struct space *space)
{
    struct catalog_sizes sizes = catalog_sizes(catalog);
    uint32_t nodes = sizes.of[TABLE_NODES];
    uint32_t actions = sizes.of[TABLE_ACTIONS];
    uint32_t moves = sizes.of[TABLE_MOVES];
    struct topology *topology = g_atomic_rc_box_new(struct topology);
    *topology = (struct topology){
        .node_count = nodes,
        .action_count = actions,
        .move_count = moves,
        .actions = g_memdup2(catalog_actions(catalog), actions * sizeof(struct action)),
        .moves = g_memdup2(catalog_moves(catalog), moves * sizeof(struct move)),
    };

    g_autofree uint32_t *owners = g_new(uint32_t, MAX(moves, actions));
    for (uint32_t move = 0; move < moves; move++)
        owners[move] = move_uses[move] ? topology->moves[move].action : NO_OWNER;
    topology->actions_in_use = groups_init(&topology->moves_by_action, owners, moves, actions);

    for (uint32_t move = 0; move < moves; move++)
        owners[move] = move_uses[move] ? topology->moves[move].to : NO_OWNER;
    topology->nodes_in_use = groups_init(&topology->moves_by_end, owners, moves, nodes);

    for (uint32_t action = 0; action < actions; action++) {
        bool taken = action > 0 && moves_of(topology, action).count > 0;
        owners[action] = taken ? topology->actions[action].node : NO_OWNER;
    }
    groups_init(&topology->actions_by_node, owners, actions, nodes);
    if (space)
        measure_in_space(topology, space);
    return topology;
}

struct topology *topology_ref(struct topology *topology)
{
    return g_atomic_rc_box_acquire(topology);
}

static void clear_topology(void *data)
{
    struct topology *topology = data;
    g_free(topology->actions);
    g_free(topology->moves);
    g_free(topology->positions);
    g_free(topology->lengths);
    g_free(topology->illegal);
    groups_clear(&topology->actions_by_node);
    groups_clear(&topology->moves_by_action);
    groups_clear(&topology->moves_by_end);
}

void topology_unref(struct topology *topology)
{
    g_atomic_rc_box_release_full(topology, clear_topology);
}
