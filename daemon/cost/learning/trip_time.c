#include "daemon/cost/learning/trip_time.h"

#include <math.h>
#include <stdlib.h>

/* What holds until a site has trips of its own, and as how many trips that counts. */
static const struct calibration PRIOR = {.likeness = 0.2, .skew_power = 2, .p90_deviations = 1.3};
static const double PRIOR_TRIPS = 10;
/* One wild step must not pass for likeness. */
static const double MAX_ERROR = 3;
/* A lower power must lessen the error by this share. */
static const double SKEW_POWERS[] = {5, 2, 1};
static const double CLEAR_GAIN = 0.01;
/* The normal distribution's quantiles are close to the logistic's over this. */
static const double LOGISTIC_SCALE = 1.7;

static void add_setbacks(struct setbacks *sum, struct setbacks more)
{
    sum->chance += (1 - sum->chance) * more.chance;
    sum->mean += more.mean;
    sum->variance += more.variance;
}

void trip_time_add_setback(struct trip_time *trip, double mean, double chance)
{
    if (mean > 0 && chance > 0)
        add_setbacks(&trip->setbacks, (struct setbacks){chance, mean, mean * mean / chance});
}

void trip_time_add(struct trip_time *trip, struct trip_time leg)
{
    trip->medians += leg.medians;
    trip->skews += leg.skews;
    trip->spreads += leg.spreads;
    trip->variances += leg.variances;
    add_setbacks(&trip->setbacks, leg.setbacks);
    trip->extra_seconds += leg.extra_seconds;
}

void trip_time_scale(struct trip_time *trip, double share)
{
    trip->medians *= share;
    trip->skews *= share;
    trip->spreads *= share;
    trip->variances *= share * share;
    trip->setbacks.mean *= share;
    trip->setbacks.variance *= share * share;
}

static double deviation_of(const struct trip_time *trip, double likeness)
{
    return sqrt((1 - likeness) * trip->variances + likeness * trip->spreads * trip->spreads);
}

/* One step has its own median. The more steps even each other out, the nearer a trip's median lies
 * to its mean. */
static double median_above_sum(const struct trip_time *trip, double power)
{
    double evenness = trip->spreads > 0 ? 1 - trip->variances / (trip->spreads * trip->spreads) : 0;
    return trip->skews * pow(evenness, power);
}

void driven_trip_add_step(struct driven_trip *trip, const struct step_times *times, double median,
                          double seconds)
{
    double skew = times->median * ratio_of(times->skew);
    double spread = times->median * ratio_of(times->spread);
    double error = CLAMP((seconds - median - skew) / spread, -MAX_ERROR, MAX_ERROR);
    trip_time_add_step(&trip->time, median, skew, spread);
    trip->steps++;
    trip->excess += (seconds - median) * ratio_of(times->overfit);
    trip->errors += error;
    trip->squared_errors += error * error;
}

static double find_likeness(const struct driven_trip *trips, uint32_t count)
{
    double products = PRIOR_TRIPS * PRIOR.likeness;
    double squares = PRIOR_TRIPS;
    for (const struct driven_trip *trip = trips; trip < trips + count; trip++) {
        products += (trip->errors * trip->errors - trip->squared_errors) / trip->steps;
        squares += trip->squared_errors * (trip->steps - 1) / trip->steps;
    }
    return MAX(products / squares, 0);
}

/* The one with the least absolute error. */
static double find_skew_power(const struct driven_trip *trips, uint32_t count)
{
    double best = PRIOR.skew_power;
    double least = INFINITY;
    for (size_t i = 0; i < G_N_ELEMENTS(SKEW_POWERS); i++) {
        double error = 0;
        for (const struct driven_trip *trip = trips; trip < trips + count; trip++)
            error += fabs(trip->excess - median_above_sum(&trip->time, SKEW_POWERS[i]));
        if (error < (1 - CLEAR_GAIN) * least) {
            best = SKEW_POWERS[i];
            least = error;
        }
    }
    return best;
}

static int compare_doubles(const void *left, const void *right)
{
    double a = *(const double *)left;
    double b = *(const double *)right;
    return (a > b) - (a < b);
}

struct calibration calibrate(const struct driven_trip *trips, uint32_t count)
{
    if (count == 0)
        return PRIOR;
    double likeness = find_likeness(trips, count);
    double power = find_skew_power(trips, count);
    g_autofree double *errors = g_new(double, count);
    for (uint32_t i = 0; i < count; i++)
        errors[i] = (trips[i].excess - median_above_sum(&trips[i].time, power)) /
                    deviation_of(&trips[i].time, likeness);
    qsort(errors, count, sizeof(*errors), compare_doubles);
    double seen = MAX(errors[count * 9 / 10], 0);
    return (struct calibration){likeness, power,
                                (count * seen + PRIOR_TRIPS * PRIOR.p90_deviations) /
                                    (count + PRIOR_TRIPS)};
}

/* What the setbacks exceed with chance `tail`. Where there are any, their total is log-normal. */
static double setback_quantile(struct setbacks setbacks, double tail)
{
    if (setbacks.chance <= tail)
        return 0;
    double mean = setbacks.mean / setbacks.chance;
    double square = (setbacks.variance + setbacks.mean * setbacks.mean) / setbacks.chance;
    double log_variance = log(MAX(square / (mean * mean), 1));
    double deviations = log((setbacks.chance - tail) / tail) / LOGISTIC_SCALE;
    return mean * exp(sqrt(log_variance) * deviations - log_variance / 2);
}

struct arrival trip_arrival(const struct trip_time *trip, struct calibration calibration)
{
    double setback = setback_quantile(trip->setbacks, 0.5);
    double median = trip->medians + median_above_sum(trip, calibration.skew_power) + setback +
                    trip->extra_seconds;
    double scatter = calibration.p90_deviations * deviation_of(trip, calibration.likeness);
    return (struct arrival){
        median, median + hypot(scatter, setback_quantile(trip->setbacks, 0.1) - setback)};
}
