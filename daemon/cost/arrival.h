/* How long a trip takes: the median and the 90th percentile. */
#pragma once

#include "daemon/cost/prices.h"

/* Sums over a trip's steps. All zeros is a trip without any. */
struct trip_time {
    double seconds;
    /* What the caller knows will come on top, such as a queue. */
    double extra_seconds;
};

struct arrival {
    double median;
    double p90;
};

/* From standstill to standstill. Move 0 is a step that only a request knows of. `expected_seconds`
 * is the forecast, without extra seconds: it also counts where a robot goes that leaves the route.
 */
struct trip_time trip_time_of(const struct prices *prices, const struct knowledge *knowledge,
                              struct ids moves, double expected_seconds);

/* Appends a leg. */
void trip_time_add(struct trip_time *trip, struct trip_time leg);

struct arrival arrival_of(const struct knowledge *knowledge, struct trip_time trip);
