/* Questions about a site map, whether it comes from a file or from the daemon. */
#pragma once

#include "client/common/calls.h"

typedef Enad__V1__SiteMap SiteMap;
typedef Enad__V1__MapNode MapNode;
typedef Enad__V1__MapEdge MapEdge;
typedef Enad__V1__Permit Permit;

/* Asks for the daemon's map. `reply` stays NULL if it has none. */
bool fetch_map(EnadClient *client, Response **reply, GError **error);

Response *send_map(EnadClient *client, SiteMap *map, GError **error);

/* NULL gives no bytes. */
GBytes *pack_map(const SiteMap *map);

/* From name to MapNode, and so to position and floor. It borrows from the map. */
GHashTable *index_map_nodes(const SiteMap *map);

/* Whether a vehicle of this type may take the edge whatever its load. "" states no type. */
bool edge_is_open(GHashTable *nodes, const MapEdge *edge, const char *vehicle_type);

/* Whether its ends are on two named floors. */
bool edge_changes_floor(GHashTable *nodes, const MapEdge *edge);

static inline const char *edge_action(const MapEdge *edge)
{
    return *edge->name ? edge->name : edge->to_node;
}

/* A key for a hash table. Names are UTF-8, which never holds the byte between them. */
static inline char *pair_key(const char *first, const char *second)
{
    return g_strconcat(first, "\xff", second, NULL);
}
