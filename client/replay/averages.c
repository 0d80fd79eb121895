#include "client/replay/averages.h"

#include <math.h>

#include "client/formats/values/dates.h"

static const double SHARES[AVERAGE_COUNT] = {
    [AVERAGE_LAST] = 1,
    [AVERAGE_SLOW] = 0.05,
    [AVERAGE_QUICK] = 0.3,
    [AVERAGE_HOURLY] = 0.3,
};
/* No try counts for more than this many times the estimate. */
static const double SAMPLE_CAP = 5;
static const double HOUR_US = 3600e6;
static const double FADE_HOURS = 48;

static unsigned slot_of(Average which, int64_t time_us, GTimeZone *zone)
{
    if (which != AVERAGE_HOURLY)
        return which;
    return AVERAGE_HOURLY + zone_minute_of_day(time_us, zone) / 60;
}

double averages_estimate(const Averages *averages, Average which, int64_t time_us, GTimeZone *zone,
                         double prior)
{
    double seconds = averages->seconds[slot_of(which, time_us, zone)];
    if (seconds == 0)
        return prior;
    if (which != AVERAGE_QUICK)
        return seconds;
    double hours = fabs((double)(time_us - averages->last_try_us)) / HOUR_US;
    return prior + (seconds - prior) * exp(-hours / FADE_HOURS);
}

void averages_add(Averages *averages, int64_t time_us, GTimeZone *zone, double prior,
                  double seconds, bool failed)
{
    for (Average which = 0; which < AVERAGE_COUNT; which++) {
        double old = averages_estimate(averages, which, time_us, zone, prior);
        /* After a failed try the road is still to be driven. */
        double sample = fmin(failed ? seconds + old : seconds, SAMPLE_CAP * old);
        averages->seconds[slot_of(which, time_us, zone)] = old + SHARES[which] * (sample - old);
    }
    averages->last_try_us = time_us;
}
