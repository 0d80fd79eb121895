/* Plan-step and explain. */
#include "daemon/planner/explain.h"
#include "daemon/planner/plan.h"
#include "daemon/rpc/calls.h"
#include "daemon/rpc/decision_log.h"
#include "proto/contract.h"
#include "storage/decisions.h"

enum {
    DEFAULT_CONTRIBUTORS = 1000
};

static bool check_avoided_actions(const Enad__V1__PlanStepRequest *request, GError **error)
{
    bool valid = check_count("avoid_actions", request->n_avoid_actions, MAX_LIST_ENTRIES, error);
    for (size_t i = 0; i < request->n_avoid_actions && valid; i++)
        valid = check_name("a node in avoid_actions", request->avoid_actions[i]->node, error) &&
                check_name("a name in avoid_actions", request->avoid_actions[i]->name, error);
    return valid;
}

static bool check_plan(struct call *call, GError **error)
{
    const Enad__V1__PlanStepRequest *request = call->request;
    if (request->n_goals == 0)
        return FAIL(error, INVALID_ARGUMENT, "goals is empty");
    return check_name("node", request->node, error) &&
           check_names("goals", request->goals, request->n_goals, MAX_LIST_ENTRIES, error) &&
           check_names("avoid", request->avoid, request->n_avoid, MAX_LIST_ENTRIES, error) &&
           check_names("available_actions", request->available_actions,
                       request->n_available_actions, MAX_LIST_ENTRIES, error) &&
           check_avoided_actions(request, error) && check_context(request->context, error) &&
           check_text("robot", request->robot, MAX_NAME_BYTES, error) &&
           check_count("max_episode_ids", request->max_episode_ids, MAX_PAGE_SIZE, error);
}

static bool think_plan(struct call *call, const struct workspace *workspace)
{
    call->decision = plan_step(workspace, call->request);
    return call->decision;
}

static void log_plan(struct call *call)
{
    decision_log_add(call->service->decisions, call->decision, call->memory);
    call->result = call->decision->response;
}

const struct call_type CALL_PLAN_STEP = {
    .check = check_plan, .think = think_plan, .finish = log_plan};

static bool check_explain(struct call *call, GError **error)
{
    const Enad__V1__ExplainRequest *request = call->request;
    return check_page(call, request->page_size, request->page_token, error);
}

static bool fetch_decision(struct call *call, struct database *database, GError **error)
{
    const Enad__V1__ExplainRequest *request = call->request;
    Enad__V1__ExplainResponse *result = call->result;
    return decisions_read(database, request->decision_id, &call->arena, &result->decision,
                          &call->past_closures, error);
}

static bool think_explain(struct call *call, const struct workspace *workspace)
{
    if (!workspace->effort->insists)
        return false;
    const Enad__V1__ExplainRequest *request = call->request;
    Enad__V1__ExplainResponse *result = call->result;
    result->inhibitions = closures_list(call->past_closures, &call->arena, &result->n_inhibitions);
    explain_page(workspace, call->past_closures, call->page_start,
                 request->page_size ? request->page_size : DEFAULT_CONTRIBUTORS, result);
    return true;
}

const struct call_type CALL_EXPLAIN = {
    .check = check_explain,
    .store = fetch_decision,
    .think = think_explain,
    .reads_decisions = true,
};
