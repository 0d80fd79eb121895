/* How long a route takes at a departure time: the median and the 90th percentile. */
#pragma once

#include "daemon/cost/prices.h"

/* A part of a route without stops. Move 0 is a step that only a request knows of. */
struct stretch {
    struct ids moves;
    /* The moves just before and after it, or 0 where the robot stands still. */
    uint32_t earlier;
    uint32_t later;
};

/* `expected_seconds` is the forecast, without extra seconds: it also counts where a robot goes that
 * leaves the route. */
struct trip_time trip_time_of(const struct prices *prices, const struct knowledge *knowledge,
                              struct stretch stretch, double expected_seconds);

static inline struct arrival arrival_of(const struct knowledge *knowledge, struct trip_time trip)
{
    return trip_arrival(&trip, knowledge->layers[LAYER_ACTIVE]->calibration);
}
