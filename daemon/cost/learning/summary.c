#include "daemon/cost/learning/summary.h"

#include <math.h>

enum {
    /* An incident is a run of failed passages. So many are forgiven, each for so many successes,
     * and an edge of the map starts with enough for one. */
    FORGIVEN_INCIDENTS = 2,
    SUCCESSES_TO_FORGIVE = 4,
};

/* A failure belongs to its hour, not to the action, if this share of passages fail then. */
static const double FORESEEN_SHARE = 0.5;
/* A failure was a slip if a robot got through within this time. */
static const double SLIP_HOURS = 1.0 / 6;
/* Failures in a row are a blockage once slips would give so many with less than this chance. */
static const double BLOCKAGE_CHANCE = 0.02;

static bool has_moved_on(const struct passage *passage)
{
    return passage->ending == ENDING_MOVED_ON;
}

/* Retries come at random, so they must not look like a jam: they are averaged apart. */
static void learn_times(struct summary *summary, const struct passage *passages, uint32_t count,
                        struct rhythm *rhythm, struct step_times *step_times)
{
    uint32_t fewest_tries = UINT32_MAX;
    for (uint32_t i = 0; i < count; i++) {
        if (has_moved_on(&passages[i]) && passages[i].seconds > 0)
            fewest_tries = MIN(fewest_tries, passages[i].tries);
    }
    const struct passage *smooth[SAMPLE_MAX];
    uint32_t smooth_count = 0;
    for (uint32_t i = 0; i < count; i++) {
        const struct passage *passage = &passages[i];
        if (has_moved_on(passage) && passage->seconds > 0 && passage->tries == fewest_tries)
            smooth[smooth_count++] = passage;
    }
    if (smooth_count)
        summary->has_rhythm |=
            timing_learn(smooth, smooth_count, &summary->timing, rhythm->delay, step_times);

    double usual = summary->timing.usual;
    double retries = 0;
    double wait = 0;
    uint32_t counted = 0;
    for (uint32_t i = 0; i < count; i++) {
        const struct passage *passage = &passages[i];
        if (!has_moved_on(passage) || (usual > 0 && passage->seconds == 0))
            continue;
        counted++;
        if (usual == 0)
            retries += passage_failed(passage) ? 0 : passage->tries - 1;
        else if (passage->tries > fewest_tries && passage_failed(passage))
            wait += passage->seconds - usual;
        else if (passage->tries > fewest_tries)
            retries += MIN(passage->seconds, passage->tries * STALL_RATIO * usual) - usual;
    }
    summary->retries = counted ? (float)(MAX(retries, 0) / counted) : 0;
    summary->wait_seconds = counted ? (float)(MAX(wait, 0) / counted) : 0;
}

/* Leaves out the failures that the rhythm foresees, and the longest runs of the rest. */
static uint16_t unforgiven_failures(const struct passage *passages, uint32_t count,
                                    const struct rhythm *rhythm, uint32_t incidents)
{
    uint32_t longest[FORGIVEN_INCIDENTS] = {0};
    uint32_t unforgiven = 0;
    uint32_t run = 0;
    for (uint32_t i = 0; i <= count; i++) {
        if (i < count && passage_failed(&passages[i])) {
            unsigned slot = rhythm_slot(passages[i].hour_of_week);
            run += rhythm_at(rhythm->failure, slot) < FORESEEN_SHARE;
            continue;
        }
        for (uint32_t rank = 0; rank < MIN(incidents, FORGIVEN_INCIDENTS); rank++) {
            uint32_t shorter = MIN(run, longest[rank]);
            longest[rank] = MAX(run, longest[rank]);
            run = shorter;
        }
        unforgiven += run;
        run = 0;
    }
    return unforgiven;
}

static void learn_blockage(struct summary *summary, const struct passage *passages, uint32_t count)
{
    uint32_t first = count;
    while (first > 0 && !has_moved_on(&passages[first - 1]))
        first--;
    if (first == count)
        return;
    uint32_t slips = 0;
    for (uint32_t i = 1; i < first; i++)
        slips += !has_moved_on(&passages[i - 1]) && has_moved_on(&passages[i]) &&
                 hours_between(passages[i - 1].time_us, passages[i].time_us) < SLIP_HOURS;
    double slip_chance = (double)slips / MAX(successes_of(summary), 1);
    summary->is_blocked = pow(slip_chance, count - first) < BLOCKAGE_CHANCE;
    if (summary->is_blocked)
        summary->blocked_hours = (float)hours_between(passages[first].time_us, summary->last_us);
}

static void learn_failures(struct summary *summary, const struct passage *passages, uint32_t count,
                           bool on_map, struct rhythm *rhythm)
{
    struct sightings sightings = {0};
    double seconds = 0;
    uint32_t timed = 0;
    for (uint32_t i = 0; i < count; i++) {
        const struct passage *passage = &passages[i];
        sightings_add(&sightings, passage, i + 1 < count ? passage + 1 : NULL,
                      passage_failed(passage));
        summary->losses += passage->ending == ENDING_LOST;
        summary->give_ups += passage->ending == ENDING_GAVE_UP;
        if (passage_failed(passage) && passage->seconds > 0) {
            seconds += passage->seconds;
            timed++;
        }
    }
    summary->has_rhythm |= rhythm_fit(&sightings, rhythm->failure);
    summary->failure_seconds = timed ? (float)(seconds / timed) : 0;
    uint32_t incidents = successes_of(summary) / SUCCESSES_TO_FORGIVE + on_map;
    summary->unforgiven_failures = unforgiven_failures(passages, count, rhythm, incidents);
    learn_blockage(summary, passages, count);
}

struct summary summarize(const struct passage *passages, uint32_t count, bool on_map,
                         struct rhythm *rhythm, struct step_times *step_times)
{
    g_assert(count <= SAMPLE_MAX);
    *rhythm = (struct rhythm){0};
    *step_times = (struct step_times){0};
    struct summary summary = {.passages = count,
                              .last_us = count ? passages[count - 1].time_us : 0};
    for (uint32_t i = 0; i < count; i++) {
        summary.failures += passage_failed(&passages[i]);
        summary.extra_tries += passage_failed(&passages[i]) ? 0 : passages[i].tries - 1;
    }
    summary.extra_tries /= MAX(successes_of(&summary), 1);
    learn_times(&summary, passages, count, rhythm, step_times);
    if (summary.failures)
        learn_failures(&summary, passages, count, on_map, rhythm);
    return summary;
}
