/* All that the cost model keeps of one action. It depends on that action's sample alone. */
#pragma once

#include "daemon/cost/learning/timing.h"

/* All zeros for an action without passages. */
struct summary {
    /* Of the passages that needed one try, if there are any. */
    struct timing timing;
    int64_t last_us;
    /* Beyond the first, in the mean success. */
    double extra_tries;
    /* What retries add to a passage on average: seconds if it is timed, and otherwise tries. */
    float retries;
    /* The seconds that blockages which a robot sat out add to a passage on average. */
    float wait_seconds;
    /* The mean time of a failed passage; 0 if none was timed. */
    float failure_seconds;
    /* How long it has been failing, if it is blocked. */
    float blocked_hours;
    uint16_t passages;
    uint16_t failures;
    /* The failures but for the rhythm's and those of the worst incidents, which are over. */
    uint16_t unforgiven_failures;
    /* Of the failures. In the others the robot got through in the end. */
    uint16_t losses;
    uint16_t give_ups;
    /* Its newest passages failed, and not by a chance slip. */
    bool is_blocked;
    bool has_rhythm;
    /* Set by the estimates, which keep its struct queueing. */
    bool has_queues;
};

/* The passages are oldest first, and at most SAMPLE_MAX. `rhythm` is all zeros, and need not be
 * kept, unless the summary says that it has one. */
struct summary summarize(const struct passage *passages, uint32_t count, bool on_map,
                         struct rhythm *rhythm, struct step_times *step_times);

static inline uint32_t successes_of(const struct summary *summary)
{
    return summary->passages - summary->failures;
}
