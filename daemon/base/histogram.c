#include "daemon/base/histogram.h"

static const int64_t BOUNDS_US[HISTOGRAM_BOUNDS] = {
    10,    25,    50,    100,    250,    500,    1000,    2500,    5000,
    10000, 25000, 50000, 100000, 250000, 500000, 1000000, 2500000, 10000000,
};

void histogram_add(struct histogram *histogram, int64_t microseconds)
{
    int bucket = 0;
    while (bucket < HISTOGRAM_BOUNDS && microseconds > BOUNDS_US[bucket])
        bucket++;
    histogram->counts[bucket]++;
    histogram->total_us += microseconds;
}

Enad__V1__Histogram *histogram_describe(const struct histogram *histogram, struct pool *pool)
{
    Enad__V1__Histogram *message = NEW_MESSAGE(pool, Histogram, histogram);
    message->n_bound_seconds = message->n_counts = HISTOGRAM_BOUNDS;
    message->bound_seconds = POOL_ARRAY(pool, double, HISTOGRAM_BOUNDS);
    message->counts = POOL_ARRAY(pool, uint64_t, HISTOGRAM_BOUNDS);
    uint64_t so_far = 0;
    for (int bucket = 0; bucket < HISTOGRAM_BOUNDS; bucket++) {
        so_far += histogram->counts[bucket];
        message->bound_seconds[bucket] = (double)BOUNDS_US[bucket] / G_USEC_PER_SEC;
        message->counts[bucket] = so_far;
    }
    message->total_count = so_far + histogram->counts[HISTOGRAM_BOUNDS];
    message->total_seconds = (double)histogram->total_us / G_USEC_PER_SEC;
    return message;
}
