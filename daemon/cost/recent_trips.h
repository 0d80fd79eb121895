/* Holds a context's newest trips against the times of their steps. */
#pragma once

#include "daemon/cost/estimates.h"

/* All else in the estimates must be up to date. */
struct calibration calibrate_on_recent_trips(const struct estimates *estimates,
                                             const struct memory *memory);
