/* How long a route takes at a departure time: the median and the 90th percentile. */
#pragma once

#include "daemon/cost/prices.h"

/* From standstill to standstill. Move 0 is a step that only a request knows of. `expected_seconds`
 * is the forecast, without extra seconds: it also counts where a robot goes that leaves the route.
 */
struct trip_time trip_time_of(const struct prices *prices, const struct knowledge *knowledge,
                              struct ids moves, double expected_seconds);

static inline struct arrival arrival_of(const struct knowledge *knowledge, struct trip_time trip)
{
    return trip_arrival(&trip, knowledge->layers[LAYER_ACTIVE]->calibration);
}
