/* Finds the places of the old map in a new one. */
#pragma once

#include "daemon/site/places.h"

#define UNMATCHED UINT32_MAX

/* In metres: an editor's rounding, and a node that was nudged. */
#define SAME_SPOT 0.02
#define NEARBY 0.5

#define HOW_TO_SETTLE                                                                              \
    ". Say which with `same_places` or `match_by_name` (enactl: --same OLD=NEW, --new NAME, "      \
    "--by-name)"

struct matching {
    struct pool storage;
    /* Of MapNode, and of their keys: those of the old map, and then the absent ones. The `olds` are
     * the `originals` on the new map's floors and in its coordinates. */
    GPtrArray *originals;
    GPtrArray *olds;
    GPtrArray *old_keys;
    /* How many of them the old map has, or all if it was cleared. */
    uint32_t recent_count;
    /* From an old key to its index plus 1. */
    GHashTable *by_key;
    /* Per new node its old one, and the other way round. */
    uint32_t *old_of;
    uint32_t *new_of;
    /* Per new node: the old one that has its name, and whether the request has said what it is. */
    uint32_t *namesakes;
    bool *settled;
    /* By node, in either direction. Absent nodes have none. */
    struct groups old_neighbours;
    struct groups new_neighbours;
};

/* `draft` is the request's map, built without a lineage. Fails where a match is in doubt, and
 * sooner if `is_wary`. Clear the result in any case. */
bool matching_find(struct matching *matching, const struct site *site, struct catalog *catalog,
                   const struct site_map *draft, const Enad__V1__LoadMapRequest *request,
                   bool is_wary, GError **error);
void matching_clear(struct matching *matching);

static inline uint32_t matching_old_with_key(const struct matching *matching, const char *key)
{
    return GPOINTER_TO_UINT(g_hash_table_lookup(matching->by_key, key)) - 1;
}

/* Infinite between floors, and NAN if either has no position. */
static inline double node_distance(const Enad__V1__MapNode *a, const Enad__V1__MapNode *b)
{
    if (!a->position || !b->position)
        return NAN;
    return g_str_equal(a->floor, b->floor)
               ? point_distance(point_of(a->position), point_of(b->position))
               : INFINITY;
}

static inline uint32_t *all_unmatched(uint32_t count)
{
    return memset(g_new(uint32_t, count + 1), 0xff, (count + 1) * sizeof(uint32_t));
}
