#include "daemon/site/topology.h"
#include "daemon/site/folding.h"

static struct point *unknown_positions(const struct topology *topology)
{
    struct point *positions = g_new0(struct point, topology->node_count);
    for (uint32_t node = 0; node < topology->node_count; node++)
        positions[node] = (struct point){NAN, NAN};
    return positions;
}

static void measure_in_space(struct topology *topology, const struct space *space)
{
    topology->positions = unknown_positions(topology);
    for (uint32_t i = 0; i < space->waypoints.count; i++)
        topology->positions[canonical_node(topology, space->nodes[i])] = space->waypoints.points[i];
    topology->mean_length = space->waypoints.spacing;
    for (uint32_t move = 1; move < topology->move_count; move++) {
        uint32_t action = topology->moves[move].action;
        struct point from = topology->positions[move_origin(topology, move)];
        struct point to = topology->positions[topology->moves[move].to];
        double length = point_distance(from, to);
        if (isnan(length))
            continue;
        topology->lengths[action] = MAX(topology->lengths[action], MAX(length, 1e-6));
        topology->illegal[action] |=
            !line_is_clear(space->walls, space->definition->clearance, from, to, false);
    }
}

static void measure_on_map(struct topology *topology, const struct site_map *map)
{
    topology->map_positions = g_hash_table_size(map->spots) ? unknown_positions(topology) : NULL;
    for (size_t i = 0; i < map->definition->n_nodes; i++) {
        uint32_t node = canonical_node(topology, map->nodes[i]);
        topology->known_nodes[node] = true;
        if (topology->map_positions && map->definition->nodes[i]->position)
            topology->map_positions[node] = point_of(map->definition->nodes[i]->position);
    }
    double total = 0;
    double measured = 0;
    for (size_t i = 0; i < map->definition->n_edges; i++) {
        total += map->edges[i].length;
        measured += map->edges[i].length > 0;
    }
    topology->mean_length = measured > 0 ? total / measured : topology->mean_length;
    topology->off_map_moves = id_array_new();
    for (uint32_t action = 1; action < topology->action_count; action++) {
        /* An action between waypoints has a length already, and is the arena's business. */
        if (topology->edges[action]) {
            topology->lengths[action] = topology->edges[action]->length;
        } else if (topology->lengths[action] == 0) {
            topology->illegal[action] = true;
            FOR_EACH_ID (move, moves_of(topology, action))
                id_array_add(topology->off_map_moves, move);
        }
    }
}

/* Per move, its place among the members, or the one after the last. */
static uint32_t *find_places(const struct groups *groups, uint32_t owner_count, uint32_t moves)
{
    uint32_t count = groups->first[owner_count];
    uint32_t *places = g_new(uint32_t, moves);
    for (uint32_t move = 0; move < moves; move++)
        places[move] = count;
    for (uint32_t place = 0; place < count; place++)
        places[groups->members[place]] = place;
    return places;
}

static void group(struct topology *topology, const bool *present)
{
    uint32_t moves = topology->move_count;
    uint32_t actions = topology->action_count;
    g_autofree uint32_t *owners = g_new(uint32_t, MAX(moves, actions));
    for (uint32_t move = 0; move < moves; move++)
        owners[move] = present[move] ? topology->moves[move].action : NO_OWNER;
    topology->actions_in_use = groups_init(&topology->moves_by_action, owners, moves, actions);
    topology->outcomes = find_places(&topology->moves_by_action, actions, moves);
    topology->outcome_ends = g_new(uint32_t, moves + 1);
    for (uint32_t move = 0; move < moves; move++)
        topology->outcome_ends[topology->outcomes[move]] = topology->moves[move].to;

    for (uint32_t move = 0; move < moves; move++) {
        owners[move] = present[move] ? topology->moves[move].to : NO_OWNER;
        topology->known_nodes[topology->moves[move].to] |= present[move];
    }
    topology->known_nodes[NOWHERE] = false;
    groups_init(&topology->moves_by_end, owners, moves, topology->node_count);

    for (uint32_t move = 0; move < moves; move++)
        if (owners[move] == NOWHERE || move_origin(topology, move) == NOWHERE ||
            move_origin(topology, move) == owners[move])
            owners[move] = NO_OWNER;
    groups_init(&topology->arrivals, owners, moves, topology->node_count);
    topology->arrival_places = find_places(&topology->arrivals, topology->node_count, moves);
    for (uint32_t place = 0; place < arrival_count(topology); place++)
        topology->arrivals.members[place] =
            move_origin(topology, topology->arrivals.members[place]);

    for (uint32_t action = 0; action < actions; action++) {
        bool taken = action > 0 && moves_of(topology, action).count > 0;
        owners[action] = taken ? topology->actions[action].node : NO_OWNER;
    }
    groups_init(&topology->actions_by_node, owners, actions, topology->node_count);
}

/* The end of its edge, or the end that it is named after, or else its only end. */
static uint32_t find_target(const struct topology *topology, uint32_t action)
{
    const struct map_edge *edge = edge_of(topology, action);
    if (edge)
        return topology->moves[edge->move].to;
    uint32_t only = NOWHERE;
    bool has_several = false;
    FOR_EACH_ID (move, moves_of(topology, action)) {
        uint32_t end = topology->moves[move].to;
        if (end == NOWHERE || end == topology->actions[action].node)
            continue;
        g_assert(end < topology->node_count);
        if (g_str_equal(topology->node_names[end], topology->action_names[action]))
            return end;
        has_several |= only != NOWHERE && only != end;
        only = end;
    }
    return has_several ? NOWHERE : only;
}

static void find_failures(struct topology *topology)
{
    topology->targets = g_new0(uint32_t, topology->action_count);
    topology->failures = g_new0(bool, topology->move_count);
    for (uint32_t action = 1; action < topology->action_count; action++)
        topology->targets[action] = find_target(topology, action);
    for (uint32_t move = 1; move < topology->move_count; move++) {
        struct move parts = topology->moves[move];
        uint32_t target = topology->targets[parts.action];
        topology->failures[move] = parts.to == NOWHERE || parts.to == move_origin(topology, move) ||
                                   (target != NOWHERE && parts.to != target);
    }
}

/* Among several ways back, the first by name. */
static void find_reverses(struct topology *topology)
{
    topology->reverses = g_new0(uint32_t, topology->action_count);
    g_autofree uint32_t *ways_to = g_new0(uint32_t, topology->node_count);
    for (uint32_t node = 1; node < topology->node_count; node++) {
        FOR_EACH_ID (action, actions_at(topology, node)) {
            uint32_t *way = &ways_to[topology->targets[action]];
            if (!(topology->illegal && topology->illegal[action]) &&
                (!*way || strcmp(topology->action_names[action], topology->action_names[*way]) < 0))
                *way = action;
        }
        FOR_EACH_ID (move, moves_into(topology, node)) {
            uint32_t action = topology->moves[move].action;
            if (topology->targets[action] == node && !topology->failures[move])
                topology->reverses[action] = ways_to[topology->actions[action].node];
        }
        FOR_EACH_ID (action, actions_at(topology, node))
            ways_to[topology->targets[action]] = 0;
    }
}

struct topology *topology_new(struct catalog *catalog, const uint32_t *move_uses,
                              const struct site *site)
{
    static _Atomic uint64_t last_serial;
    struct catalog_sizes sizes = catalog_sizes(catalog);
    uint32_t actions = sizes.of[TABLE_ACTIONS];
    uint32_t moves = sizes.of[TABLE_MOVES];
    struct topology *topology = g_atomic_rc_box_new(struct topology);
    *topology = (struct topology){
        .serial = ++last_serial,
        .node_count = sizes.of[TABLE_NODES],
        .action_count = actions,
        .move_count = moves,
        .actions = g_memdup2(catalog_actions(catalog), actions * sizeof(struct action)),
        .moves = g_memdup2(catalog_moves(catalog), moves * sizeof(struct move)),
        .known_nodes = g_new0(bool, sizes.of[TABLE_NODES]),
    };
    g_autofree bool *present = g_new(bool, moves);
    for (uint32_t move = 0; move < moves; move++)
        present[move] = move_uses[move] > 0;
    fold_topology(topology, catalog, site, present);
    group(topology, present);
    topology->node_names = g_new(char *, topology->node_count);
    for (uint32_t node = 0; node < topology->node_count; node++)
        topology->node_names[node] = key_name(catalog_name(catalog, TABLE_NODES, node));
    topology->action_names = g_new(char *, actions);
    for (uint32_t action = 0; action < actions; action++)
        topology->action_names[action] =
            catalog_name(catalog, TABLE_LABELS, topology->actions[action].label);

    if (site->space || site->map) {
        topology->lengths = g_new0(double, actions);
        topology->illegal = g_new0(bool, actions);
    }
    if (site->space)
        measure_in_space(topology, site->space);
    if (site->map)
        measure_on_map(topology, site->map);
    find_failures(topology);
    find_reverses(topology);
    for (uint32_t node = 0; node < topology->node_count; node++)
        topology->nodes_in_use += topology->known_nodes[node];
    return topology;
}

bool topology_extends(const struct topology *topology, const struct topology *old)
{
    for (uint32_t move = 0; move < old->move_count; move++)
        if (!move_is_vacant(old->moves[move]) && !move_is_vacant(topology->moves[move]) &&
            (topology->moves[move].action != old->moves[move].action ||
             topology->moves[move].to != old->moves[move].to ||
             topology->failures[move] != old->failures[move] ||
             canonical_move(topology, move) != canonical_move(old, move)))
            return false;
    return true;
}

struct topology *topology_ref(struct topology *topology)
{
    return g_atomic_rc_box_acquire(topology);
}

static void clear_topology(void *data)
{
    struct topology *topology = data;
    g_free(topology->actions);
    g_free(topology->action_names);
    g_free(topology->node_names);
    g_free(topology->moves);
    groups_clear(&topology->arrivals);
    g_free(topology->arrival_places);
    g_free(topology->outcomes);
    g_free(topology->outcome_ends);
    g_free(topology->failures);
    g_free(topology->merged_moves);
    g_free(topology->targets);
    g_free(topology->reverses);
    g_free(topology->known_nodes);
    g_free(topology->canonical_nodes);
    g_free(topology->canonical_moves);
    g_free(topology->stored_labels);
    g_free(topology->edges);
    g_clear_pointer(&topology->off_map_moves, g_array_unref);
    g_free(topology->positions);
    g_free(topology->map_positions);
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
