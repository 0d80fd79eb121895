#include "daemon/site/folding.h"

#include "daemon/base/hash.h"

#define SEVERAL_NODES UINT32_MAX

static void *pair(uint32_t first, uint32_t second)
{
    return GSIZE_TO_POINTER((uint64_t)first << 32 | second);
}

static uint32_t look_up(GHashTable *table, void *key)
{
    return GPOINTER_TO_UINT(g_hash_table_lookup(table, key));
}

/* Returns the first ID that was offered for the key. */
static uint32_t first_for(GHashTable *table, void *key, uint32_t id)
{
    uint32_t first = look_up(table, key);
    if (!first)
        g_hash_table_insert(table, key, GUINT_TO_POINTER(id));
    return first ? first : id;
}

static uint32_t label_named_after(struct catalog *catalog, uint32_t node)
{
    return catalog_find(catalog, TABLE_LABELS, catalog_name(catalog, TABLE_NODES, node));
}

/* Per action, the node that it is named after if that has been renamed. A name that is only the
 * same, as where nodes and edges are both numbered, does not count. */
static uint32_t *find_renamed_namesakes(const struct topology *topology, struct catalog *catalog,
                                        const struct site *site, const bool *made)
{
    g_autoptr(GHashTable) by_label = g_hash_table_new(NULL, NULL);
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, site->aliases);
    for (void *node; g_hash_table_iter_next(&iterator, &node, NULL);)
        g_hash_table_insert(
            by_label, GUINT_TO_POINTER(label_named_after(catalog, GPOINTER_TO_UINT(node))), node);
    g_autofree bool *led_elsewhere = g_new0(bool, topology->action_count);
    uint32_t *namesakes = g_new0(uint32_t, topology->action_count);
    /* Not the moves of forgotten episodes or former maps, which another gateway may never have
     * seen. */
    g_autofree bool *counts = g_memdup2(made, topology->move_count);
    for (size_t i = 0; site->map && i < site->map->definition->n_edges; i++)
        counts[site->map->edges[i].move] = true;
    for (uint32_t id = 1; id < topology->move_count; id++) {
        if (!counts[id])
            continue;
        struct move move = topology->moves[id];
        uint32_t namesake =
            move.action ? look_up(by_label, GUINT_TO_POINTER(topology->actions[move.action].label))
                        : NOWHERE;
        if (namesake && canonical_node(topology, move.to) == canonical_node(topology, namesake))
            namesakes[move.action] = namesake;
        led_elsewhere[move.action] |= move.to != NOWHERE && move.to != move_origin(topology, id);
    }
    for (uint32_t action = 1; action < topology->action_count; action++)
        if (!led_elsewhere[action])
            namesakes[action] =
                look_up(by_label, GUINT_TO_POINTER(topology->actions[action].label));
    return namesakes;
}

static void apply_aliases(struct topology *topology, struct catalog *catalog,
                          const struct site *site, const bool *made)
{
    topology->canonical_nodes = g_new(uint32_t, topology->node_count);
    for (uint32_t node = 0; node < topology->node_count; node++)
        topology->canonical_nodes[node] = site_resolve(site, node);
    g_autofree uint32_t *namesakes = find_renamed_namesakes(topology, catalog, site, made);
    for (uint32_t id = 1; id < topology->action_count; id++) {
        struct action *action = &topology->actions[id];
        action->node = canonical_node(topology, action->node);
        if (namesakes[id])
            action->label = label_named_after(catalog, canonical_node(topology, namesakes[id]));
    }

    /* Two edges to different places stay two, even if a merge gives them one name. Other actions of
     * that name join the first in the map, whatever this database's numbers are. */
    g_autoptr(GHashTable) firsts = g_hash_table_new(hash_number, NULL);
    g_autoptr(GHashTable) firsts_by_end = g_hash_table_new(hash_number, NULL);
    g_autofree uint32_t *actions = g_new0(uint32_t, topology->action_count);
    for (size_t i = 0; site->map && i < site->map->definition->n_edges; i++) {
        struct move move = topology->moves[site->map->edges[i].move];
        struct action action = topology->actions[move.action];
        uint32_t first = first_for(firsts, pair(action.node, action.label), move.action);
        actions[move.action] =
            first_for(firsts_by_end, pair(first, canonical_node(topology, move.to)), move.action);
    }
    for (uint32_t id = 1; id < topology->action_count; id++)
        if (!actions[id])
            actions[id] = first_for(
                firsts, pair(topology->actions[id].node, topology->actions[id].label), id);
    for (struct move *move = topology->moves; move < topology->moves + topology->move_count; move++)
        *move = (struct move){actions[move->action], canonical_node(topology, move->to)};
}

struct matcher {
    struct topology *topology;
    struct catalog *catalog;
    /* From two nodes to the action of the edge between them that is first by name. */
    GHashTable *edges_by_nodes;
};

static const char *name_of(const struct matcher *matcher, uint32_t action)
{
    return catalog_name(matcher->catalog, TABLE_LABELS, matcher->topology->actions[action].label);
}

static void place_edge(struct matcher *matcher, const struct map_edge *edge)
{
    struct topology *topology = matcher->topology;
    struct move move = topology->moves[edge->move];
    if (topology->edges[move.action])
        return;
    topology->edges[move.action] = edge;
    void *nodes = pair(topology->actions[move.action].node, move.to);
    uint32_t rival = look_up(matcher->edges_by_nodes, nodes);
    if (!rival || strcmp(name_of(matcher, move.action), name_of(matcher, rival)) < 0)
        g_hash_table_insert(matcher->edges_by_nodes, nodes, GUINT_TO_POINTER(move.action));
}

/* `sole_end` is the one other node where the action's tries ended. */
static uint32_t match(const struct matcher *matcher, uint32_t action, uint32_t sole_end)
{
    const struct topology *topology = matcher->topology;
    uint32_t node = topology->actions[action].node;
    uint32_t namesake = canonical_node(
        topology, catalog_find(matcher->catalog, TABLE_NODES, name_of(matcher, action)));
    uint32_t by_name = look_up(matcher->edges_by_nodes, pair(node, namesake));
    uint32_t by_end = look_up(matcher->edges_by_nodes, pair(node, sole_end));
    const struct map_edge *edge = topology->edges[action];
    if (!edge)
        return by_name ? by_name : by_end ? by_end : action;
    /* An edge's number may have been another's in an older map. Its end node's name cannot have. */
    uint32_t end = topology->moves[edge->move].to;
    return by_end && end != sole_end && end != namesake ? by_end : action;
}

static void match_history(struct topology *topology, struct catalog *catalog,
                          const struct site_map *map, const bool *made)
{
    g_autoptr(GHashTable) edges_by_nodes = g_hash_table_new(hash_number, NULL);
    struct matcher matcher = {topology, catalog, edges_by_nodes};
    topology->edges = g_new0(const struct map_edge *, topology->action_count);
    g_autofree bool *is_edge = g_new0(bool, topology->move_count);
    for (size_t i = 0; i < map->definition->n_edges; i++) {
        place_edge(&matcher, &map->edges[i]);
        is_edge[map->edges[i].move] = true;
    }
    g_autofree uint32_t *matches = g_new0(uint32_t, topology->action_count);
    for (uint32_t id = 1; id < topology->move_count; id++) {
        struct move move = topology->moves[id];
        uint32_t *sole_end = &matches[move.action];
        if (made[id] && move.action && move.to != NOWHERE && move.to != move_origin(topology, id))
            *sole_end = *sole_end == NOWHERE || *sole_end == move.to ? move.to : SEVERAL_NODES;
    }
    for (uint32_t action = 1; action < topology->action_count; action++)
        matches[action] = match(&matcher, action, matches[action]);
    for (uint32_t id = 1; id < topology->move_count; id++)
        if (!is_edge[id])
            topology->moves[id].action = matches[topology->moves[id].action];
}

static void choose_canonical_moves(struct topology *topology, bool *present)
{
    g_autoptr(GHashTable) firsts = g_hash_table_new(hash_number, NULL);
    for (uint32_t action = 1; action < topology->action_count; action++) {
        const struct map_edge *edge = edge_of(topology, action);
        if (edge)
            present[first_for(firsts, pair(action, topology->moves[edge->move].to), edge->move)] =
                true;
    }
    topology->canonical_moves = g_new0(uint32_t, topology->move_count);
    for (uint32_t id = 1; id < topology->move_count; id++) {
        uint32_t first =
            first_for(firsts, pair(topology->moves[id].action, topology->moves[id].to), id);
        topology->canonical_moves[id] = first;
        present[first] |= present[id];
    }
}

void fold_topology(struct topology *topology, struct catalog *catalog, const struct site *site,
                   bool *present)
{
    bool has_aliases = g_hash_table_size(site->aliases) > 0;
    if (has_aliases || site->map) {
        topology->stored_labels = g_new(uint32_t, topology->move_count);
        for (uint32_t move = 0; move < topology->move_count; move++)
            topology->stored_labels[move] = topology->actions[topology->moves[move].action].label;
    }
    if (has_aliases)
        apply_aliases(topology, catalog, site, present);
    if (site->map)
        match_history(topology, catalog, site->map, present);
    if (has_aliases || site->map)
        choose_canonical_moves(topology, present);
}
