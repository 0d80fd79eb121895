/* Counts durations by size. */
#pragma once

#include "daemon/base/pool.h"

enum {
    HISTOGRAM_BOUNDS = 18
};

/* All zeros is an empty one. */
struct histogram {
    /* The last is for what exceeds every bound. */
    uint64_t counts[HISTOGRAM_BOUNDS + 1];
    int64_t total_us;
};

void histogram_add(struct histogram *histogram, int64_t microseconds);
Enad__V1__Histogram *histogram_describe(const struct histogram *histogram, struct pool *pool);
