#include "daemon/cost/learning/step_times.h"

#include <math.h>

enum {
    /* The newest passages that weigh so much together are read. */
    WINDOW_WEIGHT = 64,
    /* So many passages in a row bear out a jam on any site. */
    CONFIRMING_PASSAGES = 3,
};

/* A turn that was seen n times is believed by the share n^2 / (n^2 + this). */
static const double TURN_DOUBT = 2;
/* Every action counts as having had one more passage, off by this share of its median. */
static const double PRIOR_SPREAD = 0.25;
/* In the mean and the deviation, a passage counts up to this many times the median of its turns. */
static const double MAX_RATIO = 3;
/* It is slow above this many times that median. */
static const double SLOW_RATIO = 1.5;
static const double SOON_HOURS = 1;

enum side {
    BEFORE,
    AFTER,
};

struct reading {
    /* The part of its seconds that the fit does not explain yet. */
    double rest;
    float weight;
    /* Per side. */
    uint8_t turn[2];
};

/* One group of readings for each turn index. */
enum {
    GROUPS = NEIGHBOURS + 2
};

struct groups_of_readings {
    double weight[GROUPS];
    double count[GROUPS];
    double median[GROUPS];
};

static int16_t keep_ratio(double ratio)
{
    return (int16_t)lrint(CLAMP(ratio * RATIO_UNIT, INT16_MIN, INT16_MAX));
}

static uint32_t neighbour_on(const struct timed_passage *timed, enum side side)
{
    return side == BEFORE ? timed->passage->turn.before : timed->passage->turn.after;
}

/* The commonest, and among equals the last seen: IDs depend on the order of arrival. */
static void choose_neighbours(struct turns *turns, const struct timed_passage *passages,
                              uint32_t count, enum side side)
{
    uint32_t actions[SAMPLE_MAX];
    uint32_t tallies[SAMPLE_MAX];
    uint32_t distinct = 0;
    for (uint32_t i = count; i-- > 0;) {
        uint32_t action = neighbour_on(&passages[i], side);
        uint32_t place = 0;
        while (place < distinct && actions[place] != action)
            place++;
        if (place == distinct) {
            actions[distinct] = action;
            tallies[distinct++] = 0;
        }
        tallies[place] += action != STANDSTILL;
    }
    for (uint32_t rank = 0; rank < MIN(NEIGHBOURS, distinct); rank++) {
        uint32_t best = 0;
        for (uint32_t i = 1; i < distinct; i++)
            best = tallies[i] > tallies[best] ? i : best;
        turns->neighbours[rank] = tallies[best] ? actions[best] : STANDSTILL;
        tallies[best] = 0;
    }
}

/* They are few, and after the first time nearly in order. */
static void sort_readings(struct reading *readings, uint32_t count)
{
    for (uint32_t i = 1; i < count; i++) {
        struct reading reading = readings[i];
        uint32_t place = i;
        for (; place > 0 && readings[place - 1].rest > reading.rest; place--)
            readings[place] = readings[place - 1];
        readings[place] = reading;
    }
}

/* Weighted medians, half-way between two readings that part the weight evenly. */
static struct groups_of_readings find_medians(struct reading *readings, uint32_t count,
                                              enum side side)
{
    sort_readings(readings, count);
    struct groups_of_readings groups = {0};
    for (uint32_t i = 0; i < count; i++) {
        groups.weight[readings[i].turn[side]] += readings[i].weight;
        groups.count[readings[i].turn[side]]++;
    }
    double below[GROUPS] = {0};
    for (uint32_t i = 0; i < count; i++) {
        uint32_t group = readings[i].turn[side];
        double half = groups.weight[group] / 2;
        if (below[group] < half)
            groups.median[group] = readings[i].rest;
        else if (below[group] == half)
            groups.median[group] = (groups.median[group] + readings[i].rest) / 2;
        below[group] += readings[i].weight;
    }
    return groups;
}

/* One sweep of a median polish. Returns how many free values that has in effect fitted. */
static double fit_turns(struct turns *turns, double median, struct reading *readings,
                        uint32_t count, enum side side)
{
    struct groups_of_readings groups = find_medians(readings, count, side);
    double shifts[GROUPS] = {0};
    double fitted = 0;
    for (uint32_t turn = 0; turn <= NEIGHBOURS; turn++) {
        double square = groups.count[turn] * groups.count[turn];
        double belief = square / (square + TURN_DOUBT);
        shifts[turn] = belief * groups.median[turn];
        turns->shares[turn] = keep_ratio(ratio_of(turns->shares[turn]) + shifts[turn] / median);
        fitted += belief * (1 - groups.count[turn] / count);
    }
    for (uint32_t i = 0; i < count; i++)
        readings[i].rest -= shifts[readings[i].turn[side]];
    return fitted;
}

/* Returns the number of free values. */
static double fit_medians(struct step_times *times, const struct timed_passage *passages,
                          uint32_t count)
{
    choose_neighbours(&times->before, passages, count, BEFORE);
    choose_neighbours(&times->after, passages, count, AFTER);
    struct reading readings[SAMPLE_MAX];
    struct reading pooled[SAMPLE_MAX];
    for (uint32_t i = 0; i < count; i++)
        readings[i] =
            (struct reading){passages[i].seconds,
                             (float)passages[i].weight,
                             {turn_index(&times->before, passages[i].passage->turn.before),
                              turn_index(&times->after, passages[i].passage->turn.after)}};
    sort_readings(readings, count);
    for (uint32_t i = 0; i < count; i++)
        pooled[i] = (struct reading){readings[i].rest, .weight = readings[i].weight};
    times->median = (float)find_medians(pooled, count, BEFORE).median[0];
    for (uint32_t i = 0; i < count; i++)
        readings[i].rest -= times->median;
    fit_turns(&times->after, times->median, readings, count, AFTER);
    double fitted = fit_turns(&times->before, times->median, readings, count, BEFORE);
    return 1 + fitted + fit_turns(&times->after, times->median, readings, count, AFTER);
}

static void learn_spread(struct step_times *times, const struct timed_passage *passages,
                         const double *medians, uint32_t count, double fitted)
{
    double weight = 0;
    double sum = 0;
    double squares = 0;
    for (uint32_t i = 0; i < count; i++) {
        double share =
            (MIN(passages[i].seconds, MAX_RATIO * medians[i]) - medians[i]) / times->median;
        weight += passages[i].weight;
        sum += passages[i].weight * share;
        squares += passages[i].weight * share * share;
    }
    double overfit = sqrt((count + fitted) / MAX(count - fitted, 1));
    double variance = (squares * overfit * overfit + PRIOR_SPREAD * PRIOR_SPREAD) / weight;
    times->skew = keep_ratio(sum / weight);
    times->spread = keep_ratio(sqrt(variance));
    times->overfit = keep_ratio(overfit);
}

static void learn_jams(struct step_times *times, const struct timed_passage *passages,
                       const double *medians, uint32_t count)
{
    double lowest = INFINITY;
    double highest = 0;
    uint32_t slow_run = 0;
    for (uint32_t i = 0; i < count; i++) {
        double ratio = passages[i].seconds / medians[i];
        if (slow_run == 1 && hours_between(passages[i - 1].passage->time_us,
                                           passages[i].passage->time_us) < SOON_HOURS) {
            times->jams_seen++;
            times->jams_held += ratio > SLOW_RATIO;
        }
        slow_run = ratio > SLOW_RATIO ? slow_run + 1 : 0;
        if (i + CONFIRMING_PASSAGES >= count) {
            lowest = MIN(lowest, ratio);
            highest = MAX(highest, ratio);
            times->latest = keep_ratio(ratio);
        }
    }
    times->confirmed = keep_ratio(CLAMP(1, lowest, highest));
}

struct step_times step_times_learn(const struct timed_passage *passages, uint32_t count)
{
    uint32_t first = count;
    for (double weight = 0; first > 0 && weight < WINDOW_WEIGHT;)
        weight += passages[--first].weight;
    passages += first;
    count -= first;
    struct step_times times = {.passages = count};
    double fitted = fit_medians(&times, passages, count);
    double medians[SAMPLE_MAX];
    for (uint32_t i = 0; i < count; i++)
        medians[i] = step_median(&times, passages[i].passage->turn);
    learn_spread(&times, passages, medians, count, fitted);
    learn_jams(&times, passages, medians, count);
    return times;
}
