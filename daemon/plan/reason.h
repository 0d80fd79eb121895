/* Finds what really decided a choice of the cost rule: where along its way the runner-up loses,
 * why, and on which episodes that rests. */
#pragma once

#include "daemon/plan/decision.h"
#include "daemon/plan/leg.h"

struct contest {
    const struct leg *leg;
    /* As for policy_choose, and what came of that. */
    const struct ids *available;
    const GArray *options;
    const struct option *winner;
    /* The winner's route, and per node 1 + its place there, or 0. Every goal has the last place. */
    const GArray *route;
    const uint32_t *places;
    /* On a trial, the action that would have been chosen otherwise; or 0. */
    uint32_t without_trial;
    /* The route is the one that the robot was on, and not the cheapest. */
    bool is_kept;
};

/* Sets the decision's candidates, its reason and its notes on the decisive episodes. */
bool describe_contest(const struct contest *contest, Enad__V1__Decision *decision);
