/* Files repeat edge IDs and leave parallel edges unnamed, but an action must mean one edge. */
#include "client/maps/builder.h"

/* By pair_key of a start node and a name. */
typedef struct {
    GHashTable *neighbours;
    /* With the last suffix that was tried for the name. */
    GHashTable *actions;
} Taken;

/* A log names an action after its end node, so an edge cannot bear another neighbour's name. */
static bool take_name(Taken *taken, const MapEdge *edge, const char *action)
{
    g_autofree char *key = pair_key(edge->from_node, action);
    if (g_hash_table_contains(taken->actions, key) ||
        (!g_str_equal(action, edge->to_node) && g_hash_table_contains(taken->neighbours, key)))
        return false;
    return g_hash_table_insert(taken->actions, g_steal_pointer(&key), GUINT_TO_POINTER(1));
}

static void add_suffix(MapBuilder *builder, Taken *taken, MapEdge *edge, FilePlace place)
{
    const char *action = edge_action(edge);
    char *key = pair_key(edge->from_node, action);
    unsigned suffix = MAX(GPOINTER_TO_UINT(g_hash_table_lookup(taken->actions, key)), 1);
    g_autoptr(GString) name = g_string_new(NULL);
    do
        g_string_printf(name, "%s#%u", action, ++suffix);
    while (!take_name(taken, edge, name->str));
    g_hash_table_insert(taken->actions, key, GUINT_TO_POINTER(suffix));
    builder_warn(builder, place,
                 "at '%s' the name '%s' is taken, so this edge to '%s' is named '%s'",
                 edge->from_node, action, edge->to_node, name->str);
    edge->name = builder_keep(builder, name->str);
}

void separate_edge_names(MapBuilder *builder)
{
    g_autoptr(GHashTable) neighbours = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) actions = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Taken taken = {neighbours, actions};
    const SiteMap *map = &builder->map;
    for (size_t i = 0; i < map->n_edges; i++)
        g_hash_table_add(neighbours, pair_key(map->edges[i]->from_node, map->edges[i]->to_node));
    /* The file's own names go first, so that a suffix never takes one of them. */
    g_autofree bool *keeps_name = g_new0(bool, map->n_edges);
    for (size_t i = 0; i < map->n_edges; i++)
        keeps_name[i] = take_name(&taken, map->edges[i], edge_action(map->edges[i]));
    for (size_t i = 0; i < map->n_edges; i++)
        if (!keeps_name[i])
            add_suffix(builder, &taken, map->edges[i],
                       g_array_index(builder->edge_places, FilePlace, i));
}
