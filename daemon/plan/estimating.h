/* What the two calls for times alone share. Each is answered as a dry run of a plan would be, so it
 * sees the trips under way and changes none. */
#pragma once

#include "daemon/plan/leg.h"
#include "daemon/plan/trips/waits.h"

struct estimating {
    /* The goals of its journey are all the places that the call names, in order. */
    struct query query;
    /* Only for what is unknown. */
    Enad__V1__PlanStepResponse response;
    /* All zeros unless the times leave the queues to it. */
    struct traffic traffic;
};

/* `request` has the call's conditions and, as its goals, its places. */
bool estimating_open(struct estimating *estimating, const struct workspace *workspace,
                     Enad__V1__PlanStepRequest *request);

/* The seconds that a robot on these moves will wait behind others. */
double estimating_wait(const struct estimating *estimating, const struct network *network,
                       struct ids moves);

/* The cause of a "no route", given which moves would have made one. */
static inline Enad__V1__Cause cause_without_way(bool has_active_way, bool has_any_way)
{
    return has_active_way ? ENAD__V1__CAUSE__CAUSE_CUT_OFF
           : has_any_way  ? ENAD__V1__CAUSE__CAUSE_EXCLUDED_BY_CONTEXT
                          : ENAD__V1__CAUSE__CAUSE_NOTHING_REMEMBERED;
}
