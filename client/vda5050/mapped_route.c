#include "client/vda5050/mapped_route.h"

static char *present_name(GHashTable *new_names, char *name)
{
    char *new_name = g_hash_table_lookup(new_names, name);
    return new_name ? new_name : name;
}

/* Returns whether the map has every step. */
static bool find_speed_limits(MappedRoute *route, const SiteMap *map, GHashTable *new_names,
                              const Enad__V1__PlanStepResponse *answer)
{
    g_autoptr(GHashTable) edges = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (size_t i = 0; i < map->n_edges; i++) {
        MapEdge *edge = map->edges[i];
        const char *action = *edge->name ? edge->name : present_name(new_names, edge->to_node);
        g_hash_table_insert(edges, pair_key(present_name(new_names, edge->from_node), action),
                            edge);
    }
    bool has_all = true;
    for (size_t i = 0; i < answer->n_route; i++) {
        g_autofree char *key = pair_key(answer->route[i]->node, answer->route[i]->action);
        const MapEdge *edge = g_hash_table_lookup(edges, key);
        route->stops[i + 1].speed_limit = edge ? edge->speed_limit : 0;
        has_all &= edge != NULL;
    }
    return has_all;
}

/* Returns whether the map has every node. */
static bool find_nodes(MappedRoute *route, const SiteMap *map, GHashTable *new_names)
{
    g_autoptr(GHashTable) nodes = index_map_nodes(map);
    for (size_t i = 0; i < map->n_nodes; i++) {
        char *name = present_name(new_names, map->nodes[i]->name);
        if (!g_hash_table_contains(nodes, name))
            g_hash_table_insert(nodes, name, map->nodes[i]);
    }
    bool has_all = true;
    for (RouteStop *stop = route->stops; stop < route->stops + route->count; stop++) {
        stop->node = g_hash_table_lookup(nodes, stop->name);
        stop->name = stop->node ? stop->node->name : stop->name;
        has_all &= stop->node != NULL;
    }
    return has_all;
}

static bool consult_map(MappedRoute *route, EnadClient *client,
                        const Enad__V1__PlanStepResponse *answer, GError **error)
{
    const SiteMap *map = route->site->get_map->map;
    g_autoptr(GHashTable) new_names = g_hash_table_new(g_str_hash, g_str_equal);
    if (find_speed_limits(route, map, new_names, answer) && find_nodes(route, map, new_names))
        return true;
    /* The renamings come with a whole page of estimates, so they are fetched only if need be. */
    Enad__V1__ListEdgesRequest query = ENAD__V1__LIST_EDGES_REQUEST__INIT;
    g_autoptr(Response) listed =
        call_daemon(client, REQUEST(LIST_EDGES, list_edges, &query), error);
    if (!listed)
        return false;
    for (size_t i = 0; i < listed->list_edges->n_renamings; i++) {
        const Enad__V1__Renaming *renaming = listed->list_edges->renamings[i];
        g_hash_table_insert(new_names, renaming->node, renaming->new_name);
    }
    find_speed_limits(route, map, new_names, answer);
    find_nodes(route, map, new_names);
    return true;
}

bool mapped_route_fetch(MappedRoute *route, EnadClient *client, const char *start,
                        const Enad__V1__PlanStepResponse *answer, GError **error)
{
    route->count = answer->n_route + 1;
    route->stops = g_new0(RouteStop, route->count);
    route->stops[0].name = answer->n_route ? answer->route[0]->node : start;
    for (size_t i = 0; i < answer->n_route; i++) {
        const Enad__V1__RouteStep *step = answer->route[i];
        route->stops[i + 1].name = step->next_node;
        route->stops[i + 1].action =
            g_str_equal(step->action, step->next_node) ? NULL : step->action;
    }
    return fetch_map(client, &route->site, error) &&
           (!route->site || consult_map(route, client, answer, error));
}

void mapped_route_clear(MappedRoute *route)
{
    g_free(route->stops);
    g_clear_pointer(&route->site, enad_response_free);
}
