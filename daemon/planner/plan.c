#include "daemon/planner/plan.h"

#include "daemon/memory/codes.h"
#include "daemon/planner/models.h"
#include "daemon/planner/near_names.h"
#include "daemon/planner/no_route.h"
#include "daemon/planner/poses.h"
#include "daemon/planner/tour.h"

enum {
    /* Further unknown nodes are named without suggestions. */
    MAX_SUGGESTED_NODES = 4,
    EFFORT_PER_CODE = 300,
};

static bool note_if_unknown(const struct workspace *workspace, char *name,
                            Enad__V1__PlanStepResponse *response)
{
    if (memory_find_place(workspace->memory, name, NULL))
        return true;
    Enad__V1__UnknownNode *unknown = NEW_MESSAGE(workspace->pool, UnknownNode, unknown_node);
    unknown->name = name;
    if (response->n_unknown_nodes < MAX_SUGGESTED_NODES) {
        for (size_t i = 0; i < response->n_unknown_nodes; i++)
            if (g_str_equal(response->unknown_nodes[i]->name, name))
                return true;
        unknown = suggest_near_names(workspace, name);
    }
    response->unknown_nodes[response->n_unknown_nodes++] = unknown;
    return unknown;
}

static bool note_unknown_names(const struct workspace *workspace,
                               const Enad__V1__PlanStepRequest *request, struct journey journey,
                               Enad__V1__PlanStepResponse *response)
{
    const struct memory *memory = workspace->memory;
    response->unknown_tags =
        selection_unknown_tags(memory, request->context, request->goal_episodes, workspace->pool,
                               &response->n_unknown_tags);
    response->unknown_actions =
        POOL_ARRAY(workspace->pool, Enad__V1__Action *, request->n_avoid_actions);
    for (size_t i = 0; i < request->n_avoid_actions; i++) {
        Enad__V1__Action *action = request->avoid_actions[i];
        if (!memory_find_action(memory, memory_find_node(memory, action->node), action->name))
            response->unknown_actions[response->n_unknown_actions++] = action;
    }
    response->unknown_attributes = POOL_ARRAY(workspace->pool, char *, request->n_ceilings);
    for (size_t i = 0; i < request->n_ceilings; i++)
        if (!g_hash_table_contains(memory->site.attributes, request->ceilings[i]->attribute))
            response->unknown_attributes[response->n_unknown_attributes++] =
                request->ceilings[i]->attribute;
    response->unknown_nodes = POOL_ARRAY(workspace->pool, Enad__V1__UnknownNode *,
                                         1 + journey.goal_count + request->n_avoid);
    bool finished = request->pose || note_if_unknown(workspace, journey.node, response);
    for (size_t i = 0; i < journey.goal_count && finished; i++)
        finished = note_if_unknown(workspace, journey.goals[i], response);
    for (size_t i = 0; i < request->n_avoid && finished; i++)
        finished = note_if_unknown(workspace, request->avoid[i], response);
    return finished;
}

/* A code that matches nothing keeps its own name, which is then unknown. Returns NULL on giving up.
 */
static char *name_code(const struct workspace *workspace, const Enad__V1__Code *code)
{
    const struct memory *memory = workspace->memory;
    char *name = code_name(code, workspace->pool);
    if (memory_find_node(memory, name) != NOWHERE)
        return name;
    if (!effort_spend(workspace->effort, (uint64_t)memory->sizes.of[TABLE_CODES] * EFFORT_PER_CODE))
        return NULL;
    uint32_t match = code_match(memory, code);
    return match != NOWHERE ? node_name(memory, match) : name;
}

static bool name_journey(const struct workspace *workspace,
                         const Enad__V1__PlanStepRequest *request, struct journey *journey)
{
    *journey = (struct journey){request->node, request->goals, .goal_count = request->n_goals};
    if (request->node_code)
        journey->node = name_code(workspace, request->node_code);
    if (request->n_goal_codes) {
        journey->goals = POOL_ARRAY(workspace->pool, char *, request->n_goal_codes);
        journey->goal_count = request->n_goal_codes;
    }
    bool finished = journey->node;
    for (size_t i = 0; i < request->n_goal_codes && finished; i++)
        finished = (journey->goals[i] = name_code(workspace, request->goal_codes[i]));
    return finished;
}

static bool decide(const struct workspace *workspace, struct plan *plan)
{
    const Enad__V1__PlanStepRequest *request = plan->decision->request;
    struct journey journey;
    if (!name_journey(workspace, request, &journey) ||
        !note_unknown_names(workspace, request, journey, plan->response) ||
        (request->goal_episodes && !models_find_goals(workspace, &journey, plan)))
        return false;
    if (plan->response->no_route)
        return true;
    if (request->pose)
        return plan_poses(workspace, plan);
    if (request->visit_all)
        return plan_tour(workspace, journey, plan);
    plan->herald = request->dry_run ? NULL : workspace->herald;
    return plan_leg(workspace, journey, plan);
}

struct plan *plan_step(const struct workspace *workspace, Enad__V1__PlanStepRequest *request)
{
    struct plan *plan = plan_new(workspace, request);
    if (!decide(workspace, plan))
        return NULL;
    if (plan->response->no_route) {
        plan->response->status = ENAD__V1__STATUS__STATUS_NO_ROUTE;
        plan->decision->reason = plan->response->no_route->message;
    }
    return plan;
}
