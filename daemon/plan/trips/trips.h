/* The trips of all named robots: working memory that any thread may use. It is bounded and not
 * stored. No robot's clock removes another's trip, which is only passed over while it is not under
 * way. */
#pragma once

#include "daemon/plan/trips/trip.h"

enum {
    /* Beyond either, the trip of the robot that asked longest ago goes. */
    MAX_TRIPS = 4096,
    MAX_TRIP_BYTES = 16 << 20,
};

struct trips *trips_new(void);
void trips_free(struct trips *trips);

/* A reference, or NULL unless the robot has a trip under way. */
struct trip *trips_find(struct trips *trips, const char *robot, int64_t now_us);

/* References to those under way that have a route, in no fixed order. */
GPtrArray *trips_list(struct trips *trips, int64_t now_us);
bool trips_any(struct trips *trips, int64_t now_us);

/* Shares it in place of its robot's last, and gives it a serial if it has none. */
void trips_keep(struct trips *trips, struct trip *trip);
void trips_end(struct trips *trips, const char *robot);

/* Ends the trips of which these are the runs. */
void trips_end_runs(struct trips *trips, Enad__V1__Episode *const *episodes, size_t count);

/* A plan has the turn from reading the others' trips until it has kept its own, so that of two that
 * are made at once, one sees the other. Only workers may wait for it. */
void trips_take_turn(struct trips *trips);
void trips_end_turn(struct trips *trips);
