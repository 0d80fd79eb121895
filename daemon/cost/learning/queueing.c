#include "daemon/cost/learning/queueing.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    /* The number ahead must have changed so often from one passage to the next. */
    MIN_CHANGES = 4,
    /* An episode that has run for longer may hold many trips, and its start says nothing. */
    MAX_TRIP_SECONDS = 600,
};

/* An effect is clear at this many standard errors, and at this share of the free time. */
static const double CLEAR_ERRORS = 3;
static const double MIN_SHARE = 0.1;
/* Passages of one date are ranked by their times, so there mere scatter looks like a small effect.
 * A batch of undated episodes is like that. */
static const double MIN_SHARE_OF_TIES = 0.5;
/* A passage is a stall above this many times the quickest, for itself and for each robot ahead. */
static const double STALL_FACTOR = 6;
/* One whose queue is unknown is taken to have had none, up to this many times the free time. */
static const double UNQUEUED_FACTOR = 1.25;

/* The newest passages, between which the sample leaves none out. */
struct overlaps {
    const struct passage *passages;
    uint32_t count;
    /* Per passage, how many others were under way when it began. */
    uint32_t ahead[SAMPLE_NEWEST];
    /* Those before this one may have had others ahead that the sample lacks. */
    uint32_t first_complete;
    double quickest;
    /* Of all that were ahead, those that had set off after the robot behind them. */
    uint32_t overtakers;
};

static double seconds_between(const struct passage *earlier, const struct passage *later)
{
    return ((double)later->time_us - (double)earlier->time_us) / G_USEC_PER_SEC;
}

static bool has_overtaken(const struct passage *ahead, const struct passage *behind)
{
    return ahead->seconds_in <= MAX_TRIP_SECONDS &&
           ahead->seconds_in + seconds_between(ahead, behind) + 1 < behind->seconds_in;
}

/* Returns whether any overlap. Times are kept to the millisecond. */
static bool count_ahead(struct overlaps *overlaps)
{
    const struct passage *passages = overlaps->passages;
    bool any = false;
    for (uint32_t i = 0; i < overlaps->count; i++) {
        double seconds = passages[i].seconds;
        overlaps->quickest = seconds > 0 ? MIN(overlaps->quickest, seconds) : overlaps->quickest;
        for (uint32_t later = i + 1; later < overlaps->count; later++) {
            double gap = seconds_between(&passages[i], &passages[later]);
            if (gap >= seconds - 0.002)
                break;
            any = true;
            overlaps->overtakers += has_overtaken(&passages[i], &passages[later]);
            if (gap > 0 || seconds < passages[later].seconds)
                overlaps->ahead[later]++;
            else if (seconds > passages[later].seconds && passages[later].seconds > 0)
                overlaps->ahead[i]++;
        }
    }
    return any;
}

struct sighting {
    int64_t time_us;
    double seconds;
    double ahead;
};

static int compare_sightings(const void *left, const void *right)
{
    const struct sighting *a = left;
    const struct sighting *b = right;
    if (a->time_us != b->time_us)
        return a->time_us < b->time_us ? -1 : 1;
    return (a->seconds > b->seconds) - (a->seconds < b->seconds);
}

/* Lists the passages from `first` on that went smoothly, and returns their number. */
static uint32_t list_sightings(const struct overlaps *overlaps, uint32_t first,
                               struct sighting *sightings)
{
    uint32_t count = 0;
    bool has_ties = false;
    for (uint32_t i = first; i < overlaps->count; i++) {
        const struct passage *passage = &overlaps->passages[i];
        double ahead = overlaps->ahead[i];
        if (passage_failed(passage) || passage->tries > 1 || passage->seconds == 0 ||
            passage->seconds > STALL_FACTOR * overlaps->quickest * (1 + ahead))
            continue;
        has_ties |= count && sightings[count - 1].time_us == passage->time_us;
        sightings[count++] = (struct sighting){passage->time_us, passage->seconds, ahead};
    }
    if (has_ties)
        qsort(sightings, count, sizeof(*sightings), compare_sightings);
    return count;
}

struct effect {
    /* 0 unless it is clear. */
    double seconds_each;
    bool rests_on_ties;
};

/* A jam makes passages overlap too, but it slows neighbours in time alike. So the line is fitted to
 * the changes from one passage to the next. */
static struct effect fit_effect(const struct sighting *sightings, uint32_t count)
{
    double squares = 0;
    double products = 0;
    uint32_t changes = 0;
    uint32_t ties = 0;
    for (const struct sighting *at = sightings + 1; at < sightings + count; at++) {
        double more = at->ahead - at[-1].ahead;
        squares += more * more;
        products += more * (at->seconds - at[-1].seconds);
        changes += more != 0;
        ties += more != 0 && at->time_us == at[-1].time_us;
    }
    if (changes < MIN_CHANGES)
        return (struct effect){0};
    double slope = products / squares;
    /* The usual variance, and White's, which sees when a few changes carry the whole line. */
    double usual = 0;
    double whites = 0;
    for (const struct sighting *at = sightings + 1; at < sightings + count; at++) {
        double more = at->ahead - at[-1].ahead;
        double miss = at->seconds - at[-1].seconds - slope * more;
        usual += miss * miss / (count - 2) / squares;
        whites += miss * miss * more * more / squares / squares;
    }
    return (struct effect){slope > CLEAR_ERRORS * sqrt(MAX(usual, whites)) ? slope : 0,
                           2 * ties > changes};
}

/* The median of what the effect leaves, and no less than the quickest passage. */
static double find_free_seconds(const struct overlaps *overlaps, double seconds_each)
{
    struct sighting sightings[SAMPLE_NEWEST];
    uint32_t count = list_sightings(overlaps, overlaps->first_complete, sightings);
    for (uint32_t i = 0; i < count; i++)
        sightings[i] =
            (struct sighting){.seconds = sightings[i].seconds - seconds_each * sightings[i].ahead};
    qsort(sightings, count, sizeof(*sightings), compare_sightings);
    return MAX(count ? sightings[(count - 1) / 2].seconds : 0, overlaps->quickest);
}

/* Once the oldest has ended, so have those that were ahead of it. */
static uint32_t find_first_complete(const struct overlaps *overlaps)
{
    const struct passage *oldest = overlaps->passages;
    for (uint32_t i = 1; overlaps->count == SAMPLE_NEWEST && i < overlaps->count; i++)
        if (seconds_between(oldest, oldest + i) >= oldest->seconds)
            return i;
    return 0;
}

bool queueing_learn(const struct passage *passages, uint32_t count, bool on_map,
                    struct queueing *queueing)
{
    uint32_t older = count - MIN(count, SAMPLE_NEWEST);
    struct overlaps overlaps = {passages + older, count - older, .quickest = INFINITY};
    if (!count_ahead(&overlaps))
        return false;
    struct sighting sightings[SAMPLE_NEWEST];
    struct effect effect = fit_effect(sightings, list_sightings(&overlaps, 0, sightings));
    if (effect.seconds_each == 0)
        return false;
    overlaps.first_complete = find_first_complete(&overlaps);
    double free_seconds = find_free_seconds(&overlaps, effect.seconds_each);
    if (effect.seconds_each < (effect.rests_on_ties ? MIN_SHARE_OF_TIES : MIN_SHARE) * free_seconds)
        return false;

    struct passage alone[SAMPLE_MAX];
    memcpy(alone, passages, count * sizeof(*alone));
    double share = effect.seconds_each / free_seconds;
    /* No trip shows a robot that has yet to set off, so the usual wait for those stays in. */
    double unforeseen = 1 + share * overlaps.overtakers / overlaps.count;
    for (uint32_t i = 0; i < count; i++) {
        if (i >= older + overlaps.first_complete)
            alone[i].seconds /= 1 + overlaps.ahead[i - older] * share;
        else if (!passage_failed(&alone[i]) &&
                 alone[i].seconds > UNQUEUED_FACTOR * free_seconds * alone[i].tries)
            alone[i].seconds = 0;
        alone[i].seconds *= unforeseen;
    }
    queueing->seconds_each = effect.seconds_each;
    queueing->summary = summarize(alone, count, on_map, &queueing->rhythm, &queueing->step_times);
    return true;
}
