/* What stands in for a time that was never measured: the map, and the site's other actions. */
#pragma once

#include "daemon/cost/learning/summary.h"

/* An action as the cost model sees it. */
struct known_action {
    const struct summary *summary;
    /* May be NULL unless the summary has one. */
    const struct rhythm *rhythm;
    /* In metres; 0 if unknown. */
    double length;
    /* What the map says that it takes at least or, without a length, exactly; or 0. */
    double least_seconds;
    bool on_map;
};

/* In fixed point, so that the order of the terms cannot matter and each can be taken out again. */
struct exact_mean {
    __int128 sum;
    int64_t count;
};

/* All zeros for a site without actions. */
struct scale_sums {
    struct exact_mean step;
    struct exact_mean log_pace;
    struct exact_mean length;
    struct exact_mean stated_seconds;
};

/* `sign` is 1, or -1 to take out what was added when the action had that usual time. */
void scale_sums_add(struct scale_sums *sums, double usual, const struct known_action *action,
                    int sign);

struct site_scale {
    double typical_step;
    double seconds_a_metre;
    /* False if nothing is timed and no map gives a length or a time: a step is then 1. */
    bool is_in_seconds;
    /* Some action is timed. */
    bool is_measured;
};

struct site_scale site_scale_of(const struct scale_sums *sums);

static inline double guessed_seconds(const struct known_action *action, struct site_scale scale)
{
    double seconds = MAX(action->length * scale.seconds_a_metre, action->least_seconds);
    return seconds > 0 ? seconds : scale.typical_step;
}
