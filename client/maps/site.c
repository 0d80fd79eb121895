#include "client/maps/site.h"

bool fetch_map(EnadClient *client, Response **reply, GError **error)
{
    Enad__V1__GetMapRequest query = ENAD__V1__GET_MAP_REQUEST__INIT;
    g_autoptr(GError) cause = NULL;
    *reply = call_daemon(client, REQUEST(GET_MAP, get_map, &query), &cause);
    if (*reply || g_error_matches(cause, ENAD_ERROR, ENAD__V1__ERROR_CODE__ERROR_CODE_NOT_FOUND))
        return true;
    g_propagate_error(error, g_steal_pointer(&cause));
    return false;
}

GHashTable *index_map_nodes(const SiteMap *map)
{
    GHashTable *nodes = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < map->n_nodes; i++)
        g_hash_table_insert(nodes, map->nodes[i]->name, map->nodes[i]);
    return nodes;
}

static bool admits_any_load(Permit *const *permits, size_t count, const char *vehicle_type)
{
    for (size_t i = 0; i < count; i++) {
        const Permit *permit = permits[i];
        if ((!*permit->vehicle_type || g_str_equal(permit->vehicle_type, vehicle_type)) &&
            permit->load == ENAD__V1__LOAD__LOAD_UNSPECIFIED && permit->n_load_sets == 0)
            return true;
    }
    return count == 0;
}

bool edge_is_open(GHashTable *nodes, const MapEdge *edge, const char *vehicle_type)
{
    const MapNode *end = g_hash_table_lookup(nodes, edge->to_node);
    return !edge->locked && admits_any_load(edge->permits, edge->n_permits, vehicle_type) &&
           admits_any_load(end->permits, end->n_permits, vehicle_type);
}

bool edge_changes_floor(GHashTable *nodes, const MapEdge *edge)
{
    const MapNode *start = g_hash_table_lookup(nodes, edge->from_node);
    const MapNode *end = g_hash_table_lookup(nodes, edge->to_node);
    return *start->floor && *end->floor && !g_str_equal(start->floor, end->floor);
}

GBytes *pack_map(const SiteMap *map)
{
    if (!map)
        return g_bytes_new(NULL, 0);
    uint8_t *packed = g_malloc(enad__v1__site_map__get_packed_size(map));
    return g_bytes_new_take(packed, enad__v1__site_map__pack(map, packed));
}

Response *send_map(EnadClient *client, SiteMap *map, GError **error)
{
    Enad__V1__LoadMapRequest load = ENAD__V1__LOAD_MAP_REQUEST__INIT;
    load.map = map;
    return call_daemon(client, REQUEST(LOAD_MAP, load_map, &load), error);
}
