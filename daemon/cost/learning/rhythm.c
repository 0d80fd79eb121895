#include "daemon/cost/learning/rhythm.h"

enum {
    /* Noise alone gives entries below this, and a table of those is not worth keeping. */
    MIN_STRENGTH = 3,
};

/* A rush seldom keeps to one hour, so the hours on either side count too: each of their sightings
 * this much, but only so many of them that a slot's own soon outweigh them. */
static const double RELATED_WEIGHT = 0.25;
static const double MAX_RELATED_SIGHTINGS = 2;
/* Each slot starts with this many sightings of nothing unusual. The odd number keeps round
 * inputs off the steps of the table, where a rounding error would decide. */
static const double PRIOR_SIGHTINGS = 0.101;

/* The slot's mean, times how well its sightings agree: 1 if all are alike, and 0 if one stands
 * alone. So a single jam makes no rhythm. */
static double repeated_mean(const struct sightings *sightings, unsigned slot)
{
    double count = sightings->count[slot];
    double sum = sightings->sum[slot];
    double squares = sightings->squares[slot];
    double products = sum * sum - squares;
    return count > 1 && products > 0 ? sum * products / (count * (count - 1) * squares) : 0;
}

static double smoothed_mean(const double *counts, const double *means, unsigned slot)
{
    unsigned hour = slot % HOURS_A_DAY;
    unsigned midnight = slot - hour;
    unsigned related[] = {midnight + (hour + HOURS_A_DAY - 1) % HOURS_A_DAY,
                          midnight + (hour + 1) % HOURS_A_DAY, (slot + HOURS_A_DAY) % RHYTHM_SLOTS};
    /* The other kind of day only stands in until this hour has been seen on this kind. */
    size_t related_count = counts[slot] > 0 ? 2 : 3;
    double sum = counts[slot] * means[slot];
    double count = counts[slot] + PRIOR_SIGHTINGS;
    for (size_t i = 0; i < related_count; i++) {
        double weight = RELATED_WEIGHT * MIN(counts[related[i]], MAX_RELATED_SIGHTINGS);
        sum += weight * means[related[i]];
        count += weight;
    }
    return sum / count;
}

bool rhythm_fit(const struct sightings *sightings, int8_t table[RHYTHM_SLOTS])
{
    double means[RHYTHM_SLOTS];
    for (unsigned slot = 0; slot < RHYTHM_SLOTS; slot++)
        means[slot] = repeated_mean(sightings, slot);
    int strongest = 0;
    for (unsigned slot = 0; slot < RHYTHM_SLOTS; slot++) {
        /* Rounding toward 0 keeps every time positive, and every failure short of certain. */
        table[slot] = (int8_t)(RHYTHM_UNIT * smoothed_mean(sightings->count, means, slot));
        strongest = MAX(strongest, abs(table[slot]));
    }
    if (strongest < MIN_STRENGTH)
        memset(table, 0, RHYTHM_SLOTS);
    return strongest >= MIN_STRENGTH;
}
