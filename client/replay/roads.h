/* The graph of a log, and what the plain routers have learnt of it so far. */
#pragma once

#include "client/import/episode/episode.h"
#include "client/maps/site.h"
#include "client/replay/averages.h"

typedef struct Junction Junction;

typedef struct {
    Junction *from;
    Junction *to;
    unsigned index;
    /* An open edge of the map or, without a map, a move that has been learnt. */
    bool is_usable;
    /* In metres with a map, and otherwise 1. */
    double length;
    /* The map's time for it, or 0. */
    double assumed_seconds;
    double speed_limit;
    /* The map gives its length or its time. */
    bool is_surveyed;
    /* Only tries that were meant to go elsewhere ended this way. */
    bool is_accidental;
    size_t traversals;
    size_t timed_traversals;
    double traversal_seconds;
    /* Of the tries that were meant to go this way, and did not. */
    double failure_seconds;
    Averages averages;
} Road;

struct Junction {
    /* Interned. */
    const char *name;
    GPtrArray *incoming;
    unsigned index;
};

typedef struct {
    GHashTable *junctions;
    /* A set of Roads. */
    GHashTable *roads;
    /* By node and action, for actions that are not named after a node: where they mostly end. */
    GHashTable *usual_roads;
    bool has_map;
    /* The log's, which outlives the roads. */
    GTimeZone *zone;
    /* Over the timed traversals of usable roads. */
    double driven_seconds;
    double driven_length;
} Roads;

/* Learns nothing yet. The episodes only tell where each action is meant to lead, which a robot's
 * own router knows. `map` may be NULL. */
Roads *roads_new(const GPtrArray *episodes, const SiteMap *map, const char *vehicle_type,
                 GTimeZone *zone);
void roads_free(Roads *roads);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Roads, roads_free)

void roads_learn(Roads *roads, const Episode *episode);

/* Both may return NULL. */
Road *roads_find(const Roads *roads, const char *from, const char *to);
Road *roads_meant_by(const Roads *roads, const Step *step);

static inline bool step_arrives(const Step *step, const Road *road)
{
    return g_strcmp0(step->to, road->to->name) == 0;
}

static inline bool roads_are_timed(const Roads *roads)
{
    return roads->driven_seconds > 0;
}

/* The map's time, or else the length at the site's mean pace. */
double road_guess(const Roads *roads, const Road *road);
/* The guess, until the road has a timed traversal. */
double road_mean(const Roads *roads, const Road *road);
/* Where the moving averages start: the guess if the map gives one, and otherwise the mean. */
double road_prior(const Roads *roads, const Road *road);
