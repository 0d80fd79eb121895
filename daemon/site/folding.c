#include "daemon/site/folding.h"

#include "daemon/base/hash.h"
#include "daemon/site/places.h"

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

static const char *node_name_of(struct catalog *catalog, uint32_t node)
{
    return key_name(catalog_name(catalog, TABLE_NODES, node));
}

static uint32_t label_named_after(struct catalog *catalog, uint32_t node)
{
    return catalog_find(catalog, TABLE_LABELS, node_name_of(catalog, node));
}

/* The place that has the name now. */
static uint32_t place_called(const struct topology *topology, struct catalog *catalog,
                             const struct site *site, const char *name)
{
    return canonical_node(topology, places_find(site, catalog, places_key(site, name)));
}

/* From a label to a node of that name which stands for another, and still answers to it. */
static GHashTable *index_old_names(const struct topology *topology, struct catalog *catalog,
                                   const struct site *site)
{
    GHashTable *by_label = g_hash_table_new(NULL, NULL);
    for (uint32_t node = 1; node < topology->node_count; node++) {
        uint32_t place = canonical_node(topology, node);
        if (place != node &&
            place == place_called(topology, catalog, site, node_name_of(catalog, node)))
            g_hash_table_insert(by_label, GUINT_TO_POINTER(label_named_after(catalog, node)),
                                GUINT_TO_POINTER(node));
    }
    g_hash_table_remove(by_label, NULL);
    return by_label;
}

/* Per action, the node that it is named after if that has been renamed. A name that is only the
 * same, as where nodes and edges are both numbered, does not count. */
static uint32_t *find_renamed_namesakes(const struct topology *topology, struct catalog *catalog,
                                        const struct site *site, const bool *made)
{
    g_autoptr(GHashTable) by_label = index_old_names(topology, catalog, site);
    g_autofree bool *led_elsewhere = g_new0(bool, topology->action_count);
    uint32_t *namesakes = g_new0(uint32_t, topology->action_count);
    /* Not the moves of forgotten episodes or former maps, which another gateway may never have
     * seen. */
    g_autofree bool *counts = g_memdup2(made, topology->move_count);
    for (size_t i = 0; site->map && i < site->map->definition->n_edges; i++)
        counts[site->map->edges[i].move] = true;
    for (uint32_t id = 1; id < topology->move_count; id++) {
        struct move move = topology->moves[id];
        if (!counts[id] || !move.action)
            continue;
        uint32_t label = topology->actions[move.action].label;
        uint32_t namesake = look_up(by_label, GUINT_TO_POINTER(label));
        if (canonical_node(topology, move.to) != move.to &&
            label_named_after(catalog, move.to) == label)
            namesakes[move.action] = move.to;
        else if (namesake &&
                 canonical_node(topology, move.to) == canonical_node(topology, namesake))
            namesakes[move.action] = namesake;
        led_elsewhere[move.action] |= move.to != NOWHERE && move.to != move_origin(topology, id);
    }
    for (uint32_t action = 1; action < topology->action_count; action++)
        if (!led_elsewhere[action] && !namesakes[action])
            namesakes[action] =
                look_up(by_label, GUINT_TO_POINTER(topology->actions[action].label));
    for (size_t i = 0; site->map && i < site->map->definition->n_edges; i++) {
        const struct map_edge *edge = &site->map->edges[i];
        if (!g_str_equal(edge_action_name(edge->record), edge->record->to_node))
            namesakes[topology->moves[edge->move].action] = NOWHERE;
    }
    return namesakes;
}

/* The action of the edge that joins a former edge's ends now, or 0. Among several, the one of the
 * same name, or else the first by name. */
static uint32_t find_heir(const struct topology *topology, struct catalog *catalog,
                          const struct site *site, const FormerEdge *former)
{
    const struct site_map *map = site->map;
    uint32_t start = site_map_find_key(map, places_present_key(site, catalog, former->from_node));
    const char *end = places_present_key(site, catalog, former->to_node);
    const struct map_edge *heir = NULL;
    FOR_EACH_ID (index, start == NOT_ON_MAP ? (struct ids){0} : groups_get(&map->exits, start)) {
        const struct map_edge *edge = &map->edges[index];
        if (!g_str_equal(map->keys[edge->to], end))
            continue;
        const char *name = edge_action_name(edge->record);
        if (g_str_equal(name, former->name))
            return topology->moves[edge->move].action;
        if (!heir || strcmp(name, edge_action_name(heir->record)) < 0)
            heir = edge;
    }
    return heir ? topology->moves[heir->move].action : 0;
}

/* Whether the move is named after its end, and a new map has given either end another key. */
static bool is_outdated_namesake(const struct site *site, const FormerEdge *move)
{
    return g_str_equal(move->name, key_name(move->to_node)) &&
           (lineage_successor(site->lineage, move->from_node) ||
            lineage_successor(site->lineage, move->to_node));
}

/* Per action that was an edge of an earlier map: that of the edge it has become, or else itself. */
static uint32_t *find_heirs(const struct topology *topology, struct catalog *catalog,
                            const struct site *site, const bool *made)
{
    uint32_t *heirs = g_new0(uint32_t, topology->action_count);
    if (!site->lineage || !site->map)
        return heirs;
    for (uint32_t id = 1; id < topology->move_count; id++) {
        uint32_t action = topology->moves[id].action;
        FormerEdge move = {
            .from_node = catalog_name(catalog, TABLE_NODES, topology->actions[action].node),
            .name = catalog_name(catalog, TABLE_LABELS, topology->actions[action].label),
            .to_node = catalog_name(catalog, TABLE_NODES, topology->moves[id].to),
        };
        const FormerEdge *former = lineage_edge(site->lineage, move.from_node, move.name);
        if (!former && made[id] && is_outdated_namesake(site, &move))
            former = &move;
        if (!former || !action || heirs[action])
            continue;
        uint32_t heir = find_heir(topology, catalog, site, former);
        heirs[action] = heir ? heir : action;
    }
    for (size_t i = 0; i < site->map->definition->n_edges; i++)
        heirs[topology->moves[site->map->edges[i].move].action] = 0;
    return heirs;
}

static void restate_actions(struct topology *topology, struct catalog *catalog,
                            const struct site *site, const bool *made, const uint32_t *heirs)
{
    g_autofree uint32_t *namesakes = find_renamed_namesakes(topology, catalog, site, made);
    for (uint32_t id = 1; id < topology->action_count; id++) {
        struct action *action = &topology->actions[id];
        action->node = canonical_node(topology, action->node);
        uint32_t label = label_named_after(catalog, canonical_node(topology, namesakes[id]));
        action->label = label ? label : action->label;
    }
    for (uint32_t id = 1; id < topology->move_count; id++) {
        uint32_t action = topology->moves[id].action;
        uint32_t namesake = namesakes[action];
        if (heirs[action] || (namesake && canonical_node(topology, namesake) !=
                                              place_called(topology, catalog, site,
                                                           node_name_of(catalog, namesake))))
            topology->stored_labels[id] = 0;
    }
}

static void join_places(struct topology *topology, struct catalog *catalog, const struct site *site,
                        const bool *made, const uint32_t *heirs)
{
    restate_actions(topology, catalog, site, made, heirs);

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
        if (!actions[id] && heirs[id])
            actions[id] = heirs[id] == id ? id : actions[heirs[id]];
        else if (!actions[id])
            actions[id] = first_for(
                firsts, pair(topology->actions[id].node, topology->actions[id].label), id);
    for (struct move *move = topology->moves; move < topology->moves + topology->move_count; move++)
        *move = (struct move){actions[move->action], canonical_node(topology, move->to)};
}

struct matcher {
    struct topology *topology;
    struct catalog *catalog;
    const struct site *site;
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
    uint32_t namesake =
        place_called(topology, matcher->catalog, matcher->site, name_of(matcher, action));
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
                          const struct site *site, const bool *made, const uint32_t *heirs)
{
    const struct site_map *map = site->map;
    g_autoptr(GHashTable) edges_by_nodes = g_hash_table_new(hash_number, NULL);
    struct matcher matcher = {topology, catalog, site, edges_by_nodes};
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
        matches[action] =
            heirs[action] == action ? action : match(&matcher, action, matches[action]);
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

static void find_merged_moves(struct topology *topology)
{
    topology->merged_moves = g_new0(bool, topology->move_count);
    for (uint32_t move = 1; move < topology->move_count; move++) {
        uint32_t from = move_origin(topology, move);
        uint32_t to = topology->moves[move].to;
        topology->merged_moves[move] =
            from != to && canonical_node(topology, from) == canonical_node(topology, to);
    }
}

void fold_topology(struct topology *topology, struct catalog *catalog, const struct site *site,
                   bool *present)
{
    topology->canonical_nodes = places_resolve_all(site, catalog);
    if (!topology->canonical_nodes && !site->map)
        return;
    topology->stored_labels = g_new(uint32_t, topology->move_count);
    for (uint32_t move = 0; move < topology->move_count; move++)
        topology->stored_labels[move] = topology->actions[topology->moves[move].action].label;
    if (topology->canonical_nodes)
        find_merged_moves(topology);
    g_autofree uint32_t *heirs = find_heirs(topology, catalog, site, present);
    if (topology->canonical_nodes || site->lineage)
        join_places(topology, catalog, site, present, heirs);
    if (site->map)
        match_history(topology, catalog, site, present, heirs);
    choose_canonical_moves(topology, present);
}
