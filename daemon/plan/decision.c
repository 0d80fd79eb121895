#include "daemon/plan/decision.h"

enum {
    DEFAULT_EPISODE_IDS = 16
};

struct plan *plan_new(const struct workspace *workspace, Enad__V1__PlanStepRequest *request)
{
    struct pool *pool = workspace->pool;
    struct plan *plan = POOL_ZEROS(pool, struct plan, 1);
    Enad__V1__Decision *decision = plan->decision = NEW_MESSAGE(pool, Decision, decision);
    decision->request = request;
    decision->rule = rule_for(workspace, request);
    decision->depart_us = request->depart_us ? request->depart_us : workspace->now_us;
    decision->response = plan->response = NEW_MESSAGE(pool, PlanStepResponse, plan_step_response);
    decision->memory = NEW_MESSAGE(pool, MemoryVersion, memory_version);
    decision->memory->version = workspace->memory->version.number;
    decision->memory->newest_us = workspace->memory->version.newest_us;
    decision->memory->imprints = workspace->memory->version.imprints;
    return plan;
}

void plan_arrive(struct plan *plan)
{
    plan->response->status = ENAD__V1__STATUS__STATUS_AT_GOAL;
    plan->response->arrival_chance = 1;
    plan->decision->reason = "the robot is at a goal";
}

void plan_add_leg(struct plan *plan, const struct plan *leg, struct pool *pool)
{
    Enad__V1__PlanStepResponse *whole = plan->response;
    const Enad__V1__PlanStepResponse *part = leg->response;
    trip_time_add(&plan->time, leg->time);
    whole->expected_seconds += part->expected_seconds;
    whole->expected_steps += part->expected_steps;
    whole->arrival_chance *= part->arrival_chance;
    whole->trial |= part->trial;
    whole->no_route = part->no_route;
    if (part->n_route == 0)
        return;
    Enad__V1__RouteStep **route =
        POOL_ARRAY(pool, Enad__V1__RouteStep *, whole->n_route + part->n_route);
    memcpy(route, whole->route, whole->n_route * sizeof(*route));
    memcpy(route + whole->n_route, part->route, part->n_route * sizeof(*route));
    whole->route = route;
    whole->n_route += part->n_route;
}

void plan_withdraw_move(struct plan *plan)
{
    Enad__V1__PlanStepResponse *response = plan->response;
    response->action = response->next_node = response->subgoal = "";
    response->utility = response->expected_steps = response->arrival_chance = 0;
    response->n_episode_ids = response->episode_count = 0;
    response->decided_by = ENAD__V1__DECIDED_BY__DECIDED_BY_UNSPECIFIED;
    response->trial = false;
    response->next_code = NULL;
    response->next_pose = NULL;
}

void plan_rest_on(struct plan *plan, const struct subject *subject, struct ids goal_moves,
                  struct ids blocked_moves)
{
    plan->basis =
        (struct basis){{subject->action_moves, subject->end_moves, goal_moves, blocked_moves}};
    plan->decision->cites_preferred = subject->layer == LAYER_PREFERRED;
    plan->decision->code_peaks = subject->peaks;
    plan->decision->n_code_peaks = subject->peak_count;
}

size_t plan_max_episode_ids(const Enad__V1__PlanStepRequest *request)
{
    return request->max_episode_ids ? request->max_episode_ids : DEFAULT_EPISODE_IDS;
}

Enad__V1__NoRoute *no_route_new(struct pool *pool, Enad__V1__Cause cause, char *message)
{
    Enad__V1__NoRoute *no_route = NEW_MESSAGE(pool, NoRoute, no_route);
    no_route->cause = cause;
    no_route->message = message;
    return no_route;
}
