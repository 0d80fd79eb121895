#include "daemon/cost/learning/timing.h"

#include <math.h>

/* Ordinary times lie within a factor of the median: 1 plus this many of the action's mean changes
 * from one passage to the next. That is nearly three deviations, and odd enough to keep round
 * times off the edge of the band. */
static const double BAND_CHANGES = 2.97;
/* However steady an action has been, a fifth more or less is ordinary. */
static const double MIN_BAND = 1.2;
/* Until it has shown its own scatter, an action has this many changes of this size. */
static const double PRIOR_CHANGES = 4;
static const double PRIOR_CHANGE = 0.25;
/* A jam is no scatter, so a change counts up to this share of the median. */
static const double MAX_CHANGE = 0.7;

/* The running levels average over about this many passages. The ordinary one must smooth out
 * noise, and that of a spell must follow it quickly. */
static const double ORDINARY_PASSAGES = 24;
static const double SPELL_PASSAGES = 3;

/* A spell that has lasted this long is as likely to stay for days as to pass like a jam. */
static const double LASTING_SPELL_HOURS = 2.5;
/* So is a change that is found after so long without a passage. */
static const double LASTING_GAP_HOURS = 72;
/* A jam only ever slows, so a quick spell is believed sooner. */
static const double LASTING_QUICK_GAP_HOURS = 6;
/* A longer spell is no rush hour, and says nothing of what is usual. */
static const double LONG_SPELL_HOURS = 6;

/* The usual time is a mean, in which a passage counts up to this many times what its hour leads
 * one to expect. */
static const double USUAL_CAP = 3;
/* A slow or quick spell is one occasion, so together its passages count as at most this many. */
static const double SPELL_WEIGHT = 3;

/* An action's passages, with their times as ratios to the median. */
struct series {
    const struct passage **passages;
    double ratios[SAMPLE_MAX];
    uint32_t count;
    double median;
    /* The ordinary ratios lie between these. */
    double low;
    double high;
};

/* Consecutive passages that are all slow, all quick or all ordinary. */
struct spell {
    uint32_t first;
    uint32_t end;
    /* 1, -1 or 0, in that order. */
    int side;
    double hours;
};

/* Hoare's selection, which reorders the values. Sorting would take most of the learning's time. */
static double lower_median(double *values, int count)
{
    int middle = (count - 1) / 2;
    for (int left = 0, right = count - 1; left < right;) {
        double pivot = values[middle];
        int up = left;
        int down = right;
        while (up <= down) {
            while (up < right && values[up] < pivot)
                up++;
            while (down > left && values[down] > pivot)
                down--;
            if (up <= down) {
                double value = values[up];
                values[up++] = values[down];
                values[down--] = value;
            }
        }
        left = down < middle ? up : left;
        right = middle < up ? down : right;
    }
    return values[middle];
}

static void read_series(struct series *series, const struct passage **passages, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        series->ratios[i] = passages[i]->seconds;
    series->median = lower_median(series->ratios, (int)count);
    series->passages = passages;

    uint32_t kept = 0;
    double changes = PRIOR_CHANGES * PRIOR_CHANGE;
    double previous = 0;
    for (uint32_t i = 0; i < count; i++) {
        double ratio = passages[i]->seconds / series->median;
        bool is_stall = ratio > STALL_RATIO && previous <= STALL_RATIO;
        previous = ratio;
        if (is_stall)
            continue;
        changes += kept ? MIN(fabs(ratio - series->ratios[kept - 1]), MAX_CHANGE) : 0;
        series->ratios[kept] = ratio;
        passages[kept++] = passages[i];
    }
    series->count = kept;
    series->high = MAX(1 + BAND_CHANGES * changes / (PRIOR_CHANGES + kept - 1), MIN_BAND);
    series->low = 1 / series->high;
}

static int side_of(const struct series *series, uint32_t i)
{
    return (series->ratios[i] > series->high) - (series->ratios[i] < series->low);
}

static double gap_hours_before(const struct series *series, uint32_t i)
{
    return i ? hours_between(series->passages[i - 1]->time_us, series->passages[i]->time_us) : 0;
}

static struct spell spell_from(const struct series *series, uint32_t first)
{
    struct spell spell = {first, first + 1, side_of(series, first), 0};
    while (spell.end < series->count && side_of(series, spell.end) == spell.side)
        spell.end++;
    spell.hours =
        hours_between(series->passages[first]->time_us, series->passages[spell.end - 1]->time_us);
    return spell;
}

struct ordinary {
    double mean;
    double lately;
};

static struct ordinary ordinary_ratios(const struct series *series)
{
    double count = 0;
    double sum = 0;
    double lately = 0;
    for (uint32_t i = 0; i < series->count; i++) {
        if (side_of(series, i))
            continue;
        count++;
        sum += series->ratios[i];
        double gap = gap_hours_before(series, i);
        double share = MAX(1 / MIN(count, ORDINARY_PASSAGES), gap / (gap + LASTING_GAP_HOURS));
        lately += share * (series->ratios[i] - lately);
    }
    return (struct ordinary){sum / count, lately};
}

static double spell_ratio(const struct series *series, struct spell spell)
{
    double level = 0;
    for (uint32_t i = spell.first; i < spell.end; i++)
        level += (series->ratios[i] - level) / MIN(i - spell.first + 1, SPELL_PASSAGES);
    return level;
}

static double chance_of_lasting(const struct series *series, struct spell spell)
{
    double length = spell.hours / LASTING_SPELL_HOURS;
    double gap = gap_hours_before(series, spell.first) /
                 (spell.side > 0 ? LASTING_GAP_HOURS : LASTING_QUICK_GAP_HOURS);
    double odds = length * length + gap;
    return odds / (1 + odds);
}

static double hour_factor(const struct passage *passage, const int8_t *delays)
{
    return rhythm_factor(delays, passage->hour_of_week);
}

static double weight_in(struct spell spell)
{
    return spell.side ? MIN(SPELL_WEIGHT / (spell.end - spell.first), 1) : 1;
}

/* A passage outside the long spells. */
struct typical {
    const struct passage *passage;
    double ratio;
    double weight;
};

static uint32_t list_typical(const struct series *series, struct typical *list, struct spell *last)
{
    uint32_t count = 0;
    for (uint32_t first = 0; first < series->count; first = last->end) {
        *last = spell_from(series, first);
        if (last->side && last->hours > LONG_SPELL_HOURS)
            continue;
        double weight = weight_in(*last);
        for (uint32_t i = first; i < last->end; i++)
            list[count++] = (struct typical){series->passages[i],
                                             MIN(series->ratios[i], RHYTHM_MAX_FACTOR), weight};
    }
    return count;
}

static double usual_ratio(const struct typical *typical, uint32_t count, const int8_t *delays)
{
    double taken = 0;
    double expected = 0;
    for (uint32_t i = 0; i < count; i++) {
        double factor = hour_factor(typical[i].passage, delays);
        taken += typical[i].weight * MIN(typical[i].ratio, USUAL_CAP * factor);
        expected += typical[i].weight * factor;
    }
    return taken / expected;
}

/* A long spell counts here, since it may be no more than a turn that was new to the action. */
static struct step_times learn_step_times(const struct series *series, const int8_t *delays)
{
    struct timed_passage timed[SAMPLE_MAX];
    for (uint32_t i = 0; i < series->count;) {
        struct spell spell = spell_from(series, i);
        for (double weight = weight_in(spell); i < spell.end; i++) {
            const struct passage *passage = series->passages[i];
            timed[i] = (struct timed_passage){
                passage, passage->seconds / hour_factor(passage, delays), weight};
        }
    }
    return step_times_learn(timed, series->count);
}

bool timing_learn(const struct passage **passages, uint32_t count, struct timing *timing,
                  int8_t delays[RHYTHM_SLOTS], struct step_times *step_times)
{
    struct series series = {0};
    read_series(&series, passages, count);
    struct ordinary ordinary = ordinary_ratios(&series);
    struct typical typical[SAMPLE_MAX];
    struct spell spell = {0};
    uint32_t typical_count = list_typical(&series, typical, &spell);

    struct sightings sightings = {0};
    for (uint32_t i = 0; i < typical_count; i++) {
        const struct passage *next = i + 1 < typical_count ? typical[i + 1].passage : NULL;
        double factor = MIN(typical[i].ratio / ordinary.mean, RHYTHM_MAX_FACTOR);
        sightings_add(&sightings, typical[i].passage, next, factor - 1);
    }
    bool has_rhythm = rhythm_fit(&sightings, delays);
    *step_times = learn_step_times(&series, delays);

    double usual = usual_ratio(typical, typical_count, delays);
    double days = ordinary.lately / ordinary.mean;
    double now = days;
    if (spell.side) {
        now = spell_ratio(&series, spell) / hour_factor(passages[spell.end - 1], delays) / usual;
        days += chance_of_lasting(&series, spell) * (now - days);
    }

    *timing = (struct timing){
        .usual = usual * series.median,
        .quickest = series.median,
        .last_us = passages[series.count - 1]->time_us,
        .days_delay = (float)(days - 1),
        .now_delay = (float)(now - days),
        .spell_hours = spell.side ? (float)spell.hours : 0,
        .is_in_spell = spell.side != 0,
    };
    for (uint32_t i = 0; i < series.count; i++)
        timing->quickest = MIN(timing->quickest, passages[i]->seconds);
    for (unsigned slot = 0; slot < RHYTHM_SLOTS; slot++)
        timing->sightings += (uint16_t)sightings.count[slot];
    return has_rhythm;
}
