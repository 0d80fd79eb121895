/* Who will be on which action when, by the trips under way. Times are seconds from one request's
 * departure. */
#pragma once

#include "daemon/base/pool.h"
#include "daemon/plan/trips/trip.h"

/* One robot on one action. */
struct stay {
    float enters;
    float leaves;
    /* Its trip began before that of the robot that asks, so it wins a tie. */
    bool is_senior;
    /* The index of the next on the same action, or 0. */
    uint32_t next;
};

struct traffic {
    /* Per action, the index of a stay, or 0. */
    uint32_t *firsts;
    struct stay *stays;
};

/* Of all these trips but that of the robot that asks. `own` is NULL if that has no name. */
struct traffic traffic_new(const GPtrArray *trips, const struct trip *own, int64_t now_us,
                           const struct topology *topology, struct pool *pool);

/* How far it counts as ahead of a robot that enters then, which may be in the past: from 0 to 1. */
double stay_is_ahead(const struct stay *stay, double enters);

/* The sum of that for an action. */
double traffic_ahead(const struct traffic *traffic, uint32_t action, double enters);
