/* How well the time of each driven route was foretold. */
#pragma once

#include "client/replay/baselines.h"

typedef struct {
    /* Predicted minus driven seconds: of enad's median, and of each router's own time. */
    GArray *median_errors;
    GArray *errors[ROUTER_COUNT];
    /* The trips that took no longer than enad's median, and than its 90th percentile. */
    size_t within_median;
    size_t within_p90;
} Arrivals;

void arrivals_init(Arrivals *arrivals);
void arrivals_clear(Arrivals *arrivals);

/* Leaves out a trip that is untimed, or has an edge that no earlier run has timed. */
void arrivals_add(Arrivals *arrivals, const Roads *roads, const Trip *trip,
                  const Enad__V1__EstimateRouteResponse *estimate);
