/* Reads episodes, and tallies the tries of some actions, which it calls edges. */
#pragma once

#include <stdatomic.h>

#include "daemon/memory/episode_set.h"
#include "daemon/report/tally.h"

/* An edge is an index into `actions`. */
struct survey_order {
    const struct memory *memory;
    struct episode_set episodes;
    struct ids actions;
    /* Once it is set, the rest of the episodes are passed over. */
    const atomic_bool *cancelled;
    /* NULL, or it is shown every passage. */
    void (*watch)(void *data, uint32_t edge, struct episode episode, const struct tries *tries);
    void *data;
};

struct survey {
    /* Per edge: its tally, and so much room for the times of its successes. */
    struct tally *tallies;
    uint32_t *times;
    uint32_t room;
};

struct survey survey_run(const struct survey_order *order);
void survey_clear(struct survey *survey);

/* All of them, or a fair sample. The fewer edges were ordered, the larger it is. */
static inline struct times survey_times(const struct survey *survey, uint32_t edge)
{
    return (struct times){survey->times + (size_t)edge * survey->room,
                          MIN(survey->tallies[edge].timed_successes, survey->room)};
}
