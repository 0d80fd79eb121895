/* The moving averages of one road's time, as a router written by hand would keep them. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef enum {
    AVERAGE_LAST,
    AVERAGE_SLOW,
    /* Fades back to the prior while the road is not driven. */
    AVERAGE_QUICK,
    /* One for each hour of the day. */
    AVERAGE_HOURLY,
    AVERAGE_COUNT,
} Average;

enum {
    HOURS_A_DAY = 24,
};

typedef struct {
    /* By Average, and then the further hours. 0 stands for the prior. */
    double seconds[AVERAGE_HOURLY + HOURS_A_DAY];
    int64_t last_try_us;
} Averages;

/* `prior` is what the road is thought to take before it has been tried. */
double averages_estimate(const Averages *averages, Average which, int64_t time_us, GTimeZone *zone,
                         double prior);
void averages_add(Averages *averages, int64_t time_us, GTimeZone *zone, double prior,
                  double seconds, bool failed);
