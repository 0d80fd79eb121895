/* What each robot ahead adds to an action's time, learnt from passages that overlap. */
#pragma once

#include "daemon/cost/learning/summary.h"

/* Of an action that clearly slows with the robots on it. */
struct queueing {
    double seconds_each;
    /* Without the robots ahead that the trips under way would have shown. */
    struct summary summary;
    struct rhythm rhythm;
    struct step_times step_times;
};

/* From a sample, oldest first. Returns false if it shows no clear effect. */
bool queueing_learn(const struct passage *passages, uint32_t count, bool on_map,
                    struct queueing *queueing);
