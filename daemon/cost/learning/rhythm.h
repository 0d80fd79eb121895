/* What repeats at the same hour of weekdays, or of weekend days. */
#pragma once

#include "daemon/cost/learning/passage.h"

enum {
    HOURS_A_DAY = 24,
    /* The hours of a weekday, and then those of a weekend day. */
    RHYTHM_SLOTS = 2 * HOURS_A_DAY,
    /* Both tables count in sixteenths, so what is too slight to matter rounds to nothing. */
    RHYTHM_UNIT = 16,
    /* The most times its usual that an action can be foreseen to take, so that an entry fits. */
    RHYTHM_MAX_FACTOR = 8,
};

struct rhythm {
    /* How much longer than usual a passage takes, as a share of the usual time. */
    int8_t delay[RHYTHM_SLOTS];
    /* The share of passages that fail. */
    int8_t failure[RHYTHM_SLOTS];
};

/* The values seen in each slot. */
struct sightings {
    double count[RHYTHM_SLOTS];
    double sum[RHYTHM_SLOTS];
    double squares[RHYTHM_SLOTS];
};

static inline unsigned rhythm_slot(unsigned hour_of_week)
{
    return hour_of_week % HOURS_A_DAY + (hour_of_week >= 5 * HOURS_A_DAY ? HOURS_A_DAY : 0);
}

static inline double rhythm_at(const int8_t table[RHYTHM_SLOTS], unsigned slot)
{
    return (double)table[slot] / RHYTHM_UNIT;
}

/* How many times its usual a passage takes at that hour. */
static inline double rhythm_factor(const int8_t delays[RHYTHM_SLOTS], unsigned hour_of_week)
{
    return 1 + rhythm_at(delays, rhythm_slot(hour_of_week));
}

/* Only the last passage of an hour is a sighting, so that one bad hour cannot confirm itself.
 * `next` is NULL after the newest. */
static inline void sightings_add(struct sightings *sightings, const struct passage *passage,
                                 const struct passage *next, double value)
{
    if (next && next->hour_of_week == passage->hour_of_week &&
        hours_between(passage->time_us, next->time_us) < 1)
        return;
    unsigned slot = rhythm_slot(passage->hour_of_week);
    sightings->count[slot]++;
    sightings->sum[slot] += value;
    sightings->squares[slot] += value * value;
}

/* Returns whether any entry is not 0. */
bool rhythm_fit(const struct sightings *sightings, int8_t table[RHYTHM_SLOTS]);
