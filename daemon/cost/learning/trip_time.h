/* From the times of steps to the median and the 90th percentile of a trip. */
#pragma once

#include "daemon/cost/learning/step_times.h"

/* Sums over a trip's steps, in seconds. All zeros is a trip without any. */
struct trip_time {
    double medians;
    double skews;
    double spreads;
    double variances;
    /* Delays that only some trips meet, such as retries: the chance of any, and the mean and the
     * variance of their total. */
    struct setbacks {
        double chance;
        double mean;
        double variance;
    } setbacks;
    /* What the caller knows will come on top, such as a queue. */
    double extra_seconds;
};

static inline void trip_time_add_step(struct trip_time *trip, double median, double skew,
                                      double spread)
{
    trip->medians += median;
    trip->skews += skew;
    trip->spreads += spread;
    trip->variances += spread * spread;
}

/* One that adds `mean` seconds on average. Once met, it may be met again with the same chance. */
void trip_time_add_setback(struct trip_time *trip, double mean, double chance);

/* Appends a leg. */
void trip_time_add(struct trip_time *trip, struct trip_time leg);

/* Leaves only a share of its steps' time, and all the extra seconds. */
void trip_time_scale(struct trip_time *trip, double share);

/* What a site's own trips show. */
struct calibration {
    /* The correlation between the steps of one trip. */
    double likeness;
    /* High where the steps' skew comes from rare delays, which a short trip seldom meets. */
    double skew_power;
    /* How many standard deviations the 90th percentile lies above the median. */
    double p90_deviations;
};

/* A trip that was driven without a setback. */
struct driven_trip {
    struct trip_time time;
    uint32_t steps;
    /* By how much it exceeded the sum of the medians. */
    double excess;
    /* The sum of its steps' errors, each in standard deviations, and that of their squares. */
    double errors;
    double squared_errors;
};

/* For a passage that the step's times were learnt from. `seconds` are without its hour's delay. */
void driven_trip_add_step(struct driven_trip *trip, const struct step_times *times, double median,
                          double seconds);

struct calibration calibrate(const struct driven_trip *trips, uint32_t count);

struct arrival {
    double median;
    double p90;
};

struct arrival trip_arrival(const struct trip_time *trip, struct calibration calibration);
