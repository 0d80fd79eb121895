/* Finds the places of the old map in a new one. */
#pragma once

#include "daemon/site/places.h"

#define UNMATCHED UINT32_MAX

struct matching {
    /* Of MapNode, and of their keys: those of the old map, and then the absent ones. */
    GPtrArray *olds;
    GPtrArray *old_keys;
    /* Per new node its old one, and the other way round. */
    uint32_t *old_of;
    uint32_t *new_of;
};

/* `draft` is the request's map, built without a lineage. Fails where a match is in doubt. Clear the
 * result in any case. */
bool matching_find(struct matching *matching, const struct site *site, struct catalog *catalog,
                   const struct site_map *draft, const Enad__V1__LoadMapRequest *request,
                   GError **error);
void matching_clear(struct matching *matching);
