/* A close look at a few edges: when they are bad, and in which episodes. */
#pragma once

#include "daemon/cost/learning/rhythm.h"
#include "daemon/report/contrast.h"
#include "daemon/report/survey.h"

enum {
    DAYS_A_WEEK = 7
};

struct example {
    uint64_t episode_id;
    struct tries tries;
};

/* The first so many in some order. */
struct examples {
    /* Of struct example. */
    GArray *list;
    /* So many at its front are sorted, and all others that matter come before the last of them. */
    uint32_t sorted;
};

struct edge_study {
    struct tally tally;
    uint32_t typical_ms;
    uint32_t slow_ms;
    struct tally hours[HOURS_A_DAY];
    struct tally weekdays[DAYS_A_WEEK];
    /* Of struct observation: all passages, or a fair sample. */
    GArray *sample;
    struct examples slowest;
    struct examples failed;
};

/* One struct edge_study for each of the order's edges. */
GArray *study_edges(struct survey_order order, uint32_t max_examples);

static inline struct observations study_observations(const struct edge_study *study)
{
    return (struct observations){(struct observation *)study->sample->data, study->sample->len};
}

/* Each writes the indexes of those that stand out, and returns their number. */
size_t find_bad_hours(struct observations passages, uint32_t hours[HOURS_A_DAY]);
size_t find_bad_weekdays(struct observations passages, uint32_t weekdays[DAYS_A_WEEK]);
