/* The site map: which moves are legal, and for whom. Immutable. */
#pragma once

#include "daemon/names/catalog.h"

struct map_edge {
    const Enad__V1__MapEdge *record;
    uint32_t move;
    /* 0 if unknown. */
    double length;
};

struct site_map {
    struct pool storage;
    Enad__V1__SiteMap *definition;
    /* In the order of the definition. The IDs take no account of renaming. */
    uint32_t *nodes;
    struct map_edge *edges;
    /* From a name to the `struct ids` of its nodes. */
    GHashTable *stations;
    /* The indexes of those that not everyone may pass. */
    GArray *restricted_nodes;
    GArray *restricted_edges;
};

/* Checks a definition, and adds its nodes and moves to the catalog even if it is refused. */
struct site_map *site_map_new(const Enad__V1__SiteMap *definition, struct catalog *catalog,
                              GError **error);
struct site_map *site_map_ref(struct site_map *map);
void site_map_unref(struct site_map *map);

/* `vehicle` may be NULL. No permits at all let everyone pass. */
bool permits_admit(Enad__V1__Permit *const *permits, size_t count,
                   const Enad__V1__Vehicle *vehicle);

static inline char *edge_action_name(const Enad__V1__MapEdge *edge)
{
    return *edge->name ? edge->name : edge->to_node;
}
