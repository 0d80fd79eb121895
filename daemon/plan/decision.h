/* A plan as it takes shape: the reply, and what the decision log keeps beside it. */
#pragma once

#include "daemon/cost/arrival.h"
#include "daemon/memory/basis.h"
#include "daemon/plan/query.h"

#define DECIDED_BY(name) ENAD__V1__DECIDED_BY__DECIDED_BY_##name
#define CAUSE(name) ENAD__V1__CAUSE__CAUSE_##name

struct plan {
    /* Without its time or ID. */
    Enad__V1__Decision *decision;
    /* The decision's. */
    Enad__V1__PlanStepResponse *response;
    struct basis basis;
    /* The nodes after the start, as far as the first leg was planned, and the moves to them. */
    struct ids route;
    struct ids moves;
    /* Those that its first leg was planned with, queues too. */
    struct delays delays;
    /* Of the whole way. It gives the reply its median and 90th percentile. */
    struct trip_time time;
    /* The decision as the log keeps it, once the plan is complete. */
    ProtobufCBinaryData record;
};

struct plan *plan_new(const struct workspace *workspace, Enad__V1__PlanStepRequest *request);
void plan_arrive(struct plan *plan);

/* Appends its route and its times. */
void plan_add_leg(struct plan *plan, const struct plan *leg, struct pool *pool);

/* For a plan whose first move was found, but not the rest of its way. */
void plan_withdraw_move(struct plan *plan);

/* Records which episodes the plan's citations come from. */
void plan_rest_on(struct plan *plan, const struct subject *subject, struct ids goal_moves,
                  struct ids blocked_moves);
size_t plan_max_episode_ids(const Enad__V1__PlanStepRequest *request);

Enad__V1__NoRoute *no_route_new(struct pool *pool, Enad__V1__Cause cause, char *message);
