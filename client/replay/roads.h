/* The graph of the baseline routers: the map's open edges or, without a map, the moves made. */
#pragma once

#include "client/maps/site.h"

typedef struct Junction Junction;

typedef struct {
    Junction *from;
    Junction *to;
    /* In metres with a map, and otherwise 1. */
    double length;
    /* The map's time for it, or 0. */
    double assumed_seconds;
    double speed_limit;
    /* Only tries that were meant to go elsewhere ended this way. */
    bool is_accidental;
    size_t traversals;
    size_t timed_traversals;
    double traversal_seconds;
    /* Of the tries that were meant to go this way, and did not. */
    double failure_seconds;
} Road;

struct Junction {
    /* Interned. */
    const char *name;
    GPtrArray *incoming;
    unsigned index;
};

typedef struct {
    GHashTable *junctions;
    GHashTable *roads;
    /* For roads without a time. 0 if nothing is timed. */
    double seconds_per_length;
} Roads;

/* `map` may be NULL. */
Roads *roads_learn(Episode *const *episodes, size_t count, const SiteMap *map,
                   const char *vehicle_type);
void roads_free(Roads *roads);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Roads, roads_free)
