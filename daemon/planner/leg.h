/* Plans from one node to the first goal reached. */
#pragma once

#include "daemon/memory/basis.h"
#include "daemon/planner/terms.h"

struct plan {
    /* Without its time or ID. */
    Enad__V1__Decision *decision;
    /* The decision's. */
    Enad__V1__PlanStepResponse *response;
    struct basis basis;
    /* The nodes after the start, as far as they were planned. */
    struct ids route;
    /* NULL unless its one leg makes the whole response. */
    const struct herald *herald;
};

struct plan *plan_new(const struct workspace *workspace, Enad__V1__PlanStepRequest *request);
void plan_arrive(struct plan *plan);

/* For a plan whose first move was found, but not the rest of its way. */
void plan_withdraw_move(struct plan *plan);

/* Records which episodes the plan's citations come from. */
void plan_rest_on(struct plan *plan, const struct query *query, const struct claim *claim);
size_t plan_max_episode_ids(const Enad__V1__PlanStepRequest *request);

/* Sets the status, or else `no_route`. */
bool plan_leg(const struct workspace *workspace, struct journey journey, struct plan *plan);
