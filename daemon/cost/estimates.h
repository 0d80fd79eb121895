/* What some episodes say about each action: how long it takes, when, and where it ends. None of it
 * depends on the clock, or on the order in which they arrived. */
#pragma once

#include "daemon/base/pages.h"
#include "daemon/cost/learning/queueing.h"
#include "daemon/cost/learning/trip_time.h"
#include "daemon/cost/sample.h"
#include "daemon/memory/selection.h"

struct estimates {
    uint64_t topology_serial;
    uint32_t action_count;
    struct window window;
    struct episode_set members;
    /* Those that have a timed step. */
    struct episode_set timed_members;
    /* Per move, how often it was made. */
    struct pages tries;
    /* Per action: a struct summary, a struct step_times, and a struct rhythm if it has one. */
    struct pages actions;
    struct pages step_times;
    struct pages rhythms;
    /* The episodes that the samples of busy actions come from. They are large and few, so they lie
     * packed, at the place that each such action has been given, from 1. */
    struct pages sources;
    struct pages source_places;
    uint32_t source_count;
    /* A struct queueing for each action that has queues, and their number. */
    struct pages queueings;
    uint32_t queueing_count;
    /* Per action, the stamp of the update that last learnt it; or 0. */
    uint32_t *stamps;
    /* Of the untimed steps, how many led to a node that their episode had only just left. */
    uint64_t untimed_steps;
    uint64_t returns;
    /* The sums of those of the step times. */
    uint64_t jams_seen;
    uint64_t jams_held;
    struct calibration calibration;
    size_t bytes;
};

/* For the episodes in the selection's last layer. It takes in what has changed since `old` was made
 * at version `then`, perhaps for another window, and returns NULL if nothing has. Without `old` it
 * reads every episode. The result is the same either way. No two updates may have one `stamp`. */
struct estimates *estimates_update(const struct estimates *old, struct version then,
                                   const struct selection *selection, uint32_t stamp);
void estimates_free(struct estimates *estimates);

/* Calls `take` with the sample of each of the actions. */
void estimates_sample(const struct estimates *estimates, const struct memory *memory,
                      struct ids actions, void (*take)(const struct sample *, void *), void *data);

static inline const struct summary *summary_of(const struct estimates *estimates, uint32_t action)
{
    return PAGES_GET(&estimates->actions, struct summary, action);
}

/* NULL unless the action has queues. */
static inline const struct queueing *queueing_of(const struct estimates *estimates, uint32_t action)
{
    return summary_of(estimates, action)->has_queues
               ? PAGES_GET(&estimates->queueings, struct queueing, action)
               : NULL;
}

static inline const struct step_times *step_times_of(const struct estimates *estimates,
                                                     uint32_t action)
{
    return PAGES_GET(&estimates->step_times, struct step_times, action);
}

static inline uint32_t estimates_tries(const struct estimates *estimates, uint32_t move)
{
    return *PAGES_GET(&estimates->tries, uint32_t, move);
}

static inline uint32_t estimates_action_tries(const struct estimates *estimates,
                                              const struct topology *topology, uint32_t action)
{
    uint32_t tries = 0;
    FOR_EACH_ID (move, moves_of(topology, action))
        tries += estimates_tries(estimates, move);
    return tries;
}
