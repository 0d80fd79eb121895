/* Cuts episodes into the trips that they made. A round trip is two: there, and back. */
#pragma once

#include "daemon/memory/memory.h"

struct past_trip {
    uint32_t start;
    /* Where it ended, or where its last try was meant to. */
    uint32_t goal;
    /* Of all its tries. */
    struct ids moves;
    /* 0 unless every try was timed. */
    uint64_t milliseconds;
};

struct trip_cutter {
    const struct topology *topology;
    /* Per node, for find_turning_point. */
    uint32_t *visits;
    GArray *moves;
    GArray *nodes;
    GArray *arrivals;
    /* Of struct past_trip: those of the last episode. */
    GArray *trips;
};

struct trip_cutter trip_cutter_new(const struct topology *topology);
void trip_cutter_clear(struct trip_cutter *cutter);

/* The result lasts until the next call. */
const GArray *cut_into_trips(struct trip_cutter *cutter, struct episode episode);

/* The index at which the first trip along a path ends: halfway round its first loop, or else at its
 * end. Neighbours in the path differ. `visits` has a 0 for each node, and is left so. */
uint32_t find_turning_point(struct ids path, uint32_t *visits);
