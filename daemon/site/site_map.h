/* The site map: which moves are legal, and for whom. Immutable. */
#pragma once

#include "daemon/base/groups.h"
#include "daemon/site/lineage.h"

struct map_edge {
    const Enad__V1__MapEdge *record;
    uint32_t move;
    /* 0 if unknown. */
    double length;
    /* Indexes of the map's nodes. */
    uint32_t from;
    uint32_t to;
};

struct site_map {
    struct pool storage;
    Enad__V1__SiteMap *definition;
    /* In the order of the definition. The IDs take no account of renaming. */
    uint32_t *nodes;
    char **keys;
    struct map_edge *edges;
    /* From a node's index to those of the edges that leave it. */
    struct groups exits;
    /* From a name to its place in the definition's nodes, and from a spot to the key of its only
     * node. */
    GHashTable *names;
    GHashTable *spots;
    /* Likewise from the spot in a key. */
    GHashTable *key_spots;
    /* From a name to the `struct ids` of its nodes. */
    GHashTable *stations;
    /* The indexes of those that not everyone may pass. */
    GArray *restricted_nodes;
    GArray *restricted_edges;
};

/* Checks a definition, and adds its nodes and moves to the catalog even if it is refused. */
struct site_map *site_map_new(const Enad__V1__SiteMap *definition, const struct lineage *lineage,
                              struct catalog *catalog, GError **error);
struct site_map *site_map_ref(struct site_map *map);
void site_map_unref(struct site_map *map);

#define NOT_ON_MAP UINT32_MAX

/* The index of the node with that key. The map may be NULL. */
uint32_t site_map_find_key(const struct site_map *map, const char *key);

/* The key of the only node that lies at the spot, or else lay there before it got its key; or NULL.
 * The map may be NULL. */
char *site_map_key_at(const struct site_map *map, uint32_t spot);

/* A digest of the node's floor and position; 0 if it has none. */
uint32_t map_node_spot(const Enad__V1__MapNode *node);

/* `vehicle` may be NULL. No permits at all let everyone pass. */
bool permits_admit(Enad__V1__Permit *const *permits, size_t count,
                   const Enad__V1__Vehicle *vehicle);

static inline char *edge_action_name(const Enad__V1__MapEdge *edge)
{
    return *edge->name ? edge->name : edge->to_node;
}
