/* A log does not say where a robot was sent, so its runs are cut into trips that it could have
 * been sent on: a trip ends at a pause, or where the next move would return to one of its nodes. */
#pragma once

#include "client/import/episode/episode.h"

/* Nodes are interned strings, so equal names are equal pointers. */
typedef struct {
    GPtrArray *nodes;
    /* Failed tries on the way are included. Negative if a step is untimed. */
    double seconds;
    int64_t depart_us;
    const Episode *episode;
} Trip;

GPtrArray *trips_new(void);
void add_trips(GPtrArray *trips, const Episode *episode);
/* Sorts by departure, and keeps at most `limit` trips, spread evenly. */
void sample_trips(GPtrArray *trips, unsigned limit);

static inline const char *trip_start(const Trip *trip)
{
    return trip->nodes->pdata[0];
}

static inline const char *trip_goal(const Trip *trip)
{
    return trip->nodes->pdata[trip->nodes->len - 1];
}

static inline void route_add(GPtrArray *route, const char *node)
{
    g_ptr_array_add(route, (char *)g_intern_string(node));
}

/* How many nodes the routes have in common before they part. */
unsigned shared_start(const GPtrArray *one, const GPtrArray *other);
bool same_route(const GPtrArray *one, const GPtrArray *other);
