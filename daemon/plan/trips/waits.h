/* The seconds that a robot will wait behind others, on the actions that it may take. */
#pragma once

#include "daemon/plan/trips/traffic.h"
#include "daemon/route/choice.h"

struct waits {
    const struct traffic *traffic;
    const struct knowledge *knowledge;
    /* When the robot sets off on this leg. */
    double start;
    /* The action that it has been on since an earlier time; or 0. */
    uint32_t begun_action;
    double begun;
};

/* For a robot that keeps to these moves. Adds a struct delay for each wait, and returns their sum.
 */
double waits_along(const struct waits *waits, const struct network *network, struct ids moves,
                   GArray *delays);

/* Fills `delays` with all that can bear on a choice: those along the moves of the policy's route,
 * which has this cost, those along another, and those of every route that they might make the
 * cheapest. An action's wait is that at the time when the cheapest way gets there. */
void waits_find(const struct waits *waits, const struct policy *policy, double cost,
                struct ids cheapest, struct ids other, GArray *delays);
