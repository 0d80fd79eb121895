#include "daemon/writer/site/map_difference.h"

#include "daemon/base/hash.h"
#include "daemon/site/places.h"

enum {
    MAX_LISTED = 1000
};

/* The nodes, or the edges, of a map by their names. */
static GHashTable *index_map(const struct site_map *map, bool edges)
{
    GHashTable *index = g_hash_table_new_full(hash_text, g_str_equal, g_free, NULL);
    for (size_t i = 0; map && !edges && i < map->definition->n_nodes; i++)
        g_hash_table_insert(index, g_strdup(map->definition->nodes[i]->name),
                            map->definition->nodes[i]);
    for (size_t i = 0; map && edges && i < map->definition->n_edges; i++) {
        Enad__V1__MapEdge *edge = map->definition->edges[i];
        /* No name has that byte. */
        g_hash_table_insert(
            index, g_strjoin("\xff", edge->from_node, edge_action_name(edge), edge->to_node, NULL),
            edge);
    }
    return index;
}

/* Those of `these` that `those` lacks or, with `changed`, has in another form. */
static GPtrArray *select_messages(GHashTable *these, GHashTable *those, bool changed)
{
    GPtrArray *selected = g_ptr_array_new();
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, these);
    for (void *id, *message; g_hash_table_iter_next(&iterator, &id, &message);) {
        const ProtobufCMessage *other = g_hash_table_lookup(those, id);
        if (changed ? other && !same_message(message, other) : !other)
            g_ptr_array_add(selected, message);
    }
    return selected;
}

static int compare_nodes(const void *left, const void *right)
{
    return strcmp((*(Enad__V1__MapNode *const *)left)->name,
                  (*(Enad__V1__MapNode *const *)right)->name);
}

static int compare_edges(const void *left, const void *right)
{
    const Enad__V1__MapEdge *a = *(Enad__V1__MapEdge *const *)left;
    const Enad__V1__MapEdge *b = *(Enad__V1__MapEdge *const *)right;
    int order = strcmp(a->from_node, b->from_node);
    return order ? order : strcmp(edge_action_name(a), edge_action_name(b));
}

/* Both take the array over. */
static Enad__V1__NodeChanges *list_nodes(GPtrArray *nodes, struct pool *pool)
{
    g_ptr_array_sort(nodes, compare_nodes);
    Enad__V1__NodeChanges *changes = NEW_MESSAGE(pool, NodeChanges, node_changes);
    changes->count = nodes->len;
    changes->nodes = POOL_ARRAY(pool, char *, MAX_LISTED);
    for (; changes->n_nodes < MIN(nodes->len, MAX_LISTED); changes->n_nodes++)
        changes->nodes[changes->n_nodes] =
            pool_strdup(pool, ((Enad__V1__MapNode *)nodes->pdata[changes->n_nodes])->name);
    g_ptr_array_unref(nodes);
    return changes;
}

static Enad__V1__EdgeChanges *list_edges(GPtrArray *edges, struct pool *pool)
{
    g_ptr_array_sort(edges, compare_edges);
    Enad__V1__EdgeChanges changes = ENAD__V1__EDGE_CHANGES__INIT;
    changes.count = edges->len;
    changes.edges = (Enad__V1__MapEdge **)edges->pdata;
    changes.n_edges = MIN(edges->len, MAX_LISTED);
    Enad__V1__EdgeChanges *copy = pool_copy(pool, &changes.base);
    g_ptr_array_unref(edges);
    return copy;
}

static void compare_with_history(struct working_copy *working, const struct site *site,
                                 struct pool *pool, Enad__V1__LoadMapResponse *response)
{
    struct topology *topology = working_copy_try_site(working, site);
    const uint32_t *uses = ids_of(working->move_uses).at;
    GPtrArray *off_map = g_ptr_array_new();
    for (uint32_t action = 1; action < topology->action_count && site->map; action++) {
        uint32_t commonest = 0;
        FOR_EACH_ID (move, moves_of(topology, action))
            commonest = uses[move] > uses[commonest] ? move : commonest;
        response->edges_with_history += commonest && topology->edges[action];
        if (!commonest || topology->edges[action] || topology->lengths[action] > 0)
            continue;
        Enad__V1__MapEdge *edge = NEW_MESSAGE(pool, MapEdge, map_edge);
        edge->from_node = topology->node_names[topology->actions[action].node];
        edge->to_node = topology->node_names[topology->moves[commonest].to];
        edge->name = catalog_name(working->catalog, TABLE_LABELS, topology->actions[action].label);
        g_ptr_array_add(off_map, edge);
    }
    response->off_map_actions = list_edges(off_map, pool);
    topology_unref(topology);
}

static GPtrArray *select_renumbered(struct working_copy *working, const struct site *site)
{
    GPtrArray *nodes = g_ptr_array_new();
    const struct site_map *old = working->site.map;
    for (size_t i = 0; old && i < old->definition->n_nodes; i++) {
        const char *key = places_present_key(site, working->catalog, old->keys[i]);
        uint32_t index = site_map_find_key(site->map, key);
        if (index != NOT_ON_MAP && !g_str_equal(key_name(key), key_name(old->keys[i])))
            g_ptr_array_add(nodes, site->map->definition->nodes[index]);
    }
    return nodes;
}

void map_difference(struct working_copy *working, const struct site *site, struct pool *pool,
                    Enad__V1__LoadMapResponse *response)
{
    g_autoptr(GHashTable) old_nodes = index_map(working->site.map, false);
    g_autoptr(GHashTable) old_edges = index_map(working->site.map, true);
    g_autoptr(GHashTable) nodes = index_map(site->map, false);
    g_autoptr(GHashTable) edges = index_map(site->map, true);
    response->added_nodes = list_nodes(select_messages(nodes, old_nodes, false), pool);
    response->removed_nodes = list_nodes(select_messages(old_nodes, nodes, false), pool);
    response->changed_nodes = list_nodes(select_messages(nodes, old_nodes, true), pool);
    response->added_edges = list_edges(select_messages(edges, old_edges, false), pool);
    response->removed_edges = list_edges(select_messages(old_edges, edges, false), pool);
    response->changed_edges = list_edges(select_messages(edges, old_edges, true), pool);
    response->renumbered_nodes = list_nodes(select_renumbered(working, site), pool);
    compare_with_history(working, site, pool, response);
}
