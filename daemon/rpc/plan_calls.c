/* Plan-step and the cognitive map. */
#include "daemon/plan/sphere.h"
#include "daemon/rpc/calls.h"
#include "daemon/rpc/decision_log.h"
#include "daemon/rpc/metrics.h"
#include "proto/contract.h"

enum {
    MAX_CEILINGS = 16,
    MAX_GOAL_CODES = 64,
    MAX_STOPS = 256,
    MAX_REGIONS = 256,
};

static bool check_avoided_actions(const Enad__V1__PlanStepRequest *request, GError **error)
{
    bool valid = check_count("avoid_actions", request->n_avoid_actions, MAX_LIST_ENTRIES, error);
    for (size_t i = 0; i < request->n_avoid_actions && valid; i++)
        valid = check_name("a node in avoid_actions", request->avoid_actions[i]->node, error) &&
                check_name("a name in avoid_actions", request->avoid_actions[i]->name, error);
    return valid;
}

static bool check_extra_seconds(const Enad__V1__PlanStepRequest *request, GError **error)
{
    bool valid = check_count("extra_seconds", request->n_extra_seconds, MAX_LIST_ENTRIES, error);
    for (size_t i = 0; i < request->n_extra_seconds && valid; i++) {
        const Enad__V1__ExtraSeconds *extra = request->extra_seconds[i];
        valid =
            check_name("a node in extra_seconds", extra->node, error) &&
            check_text("a to_node in extra_seconds", extra->to_node, MAX_NAME_BYTES, error) &&
            check_text("an action in extra_seconds", extra->action, MAX_NAME_BYTES, error) &&
            check_range("an entry of extra_seconds", extra->seconds, 0, MAX_STEP_SECONDS, error);
    }
    return valid;
}

static bool check_edge_position(const Enad__V1__PlanStepRequest *request, GError **error)
{
    const Enad__V1__EdgePosition *position = request->on_edge;
    if (!*position->to_node && !*position->action)
        return FAIL(error, INVALID_ARGUMENT, "on_edge needs a to_node or an action");
    if (request->n_available_actions)
        return FAIL(error, INVALID_ARGUMENT, "on_edge cannot go with available_actions");
    return check_text("on_edge.to_node", position->to_node, MAX_NAME_BYTES, error) &&
           check_text("on_edge.action", position->action, MAX_NAME_BYTES, error) &&
           check_range("on_edge.progress", position->progress, 0, 1, error);
}

static bool check_dispatch(const Enad__V1__PlanStepRequest *request, GError **error)
{
    if (request->n_via && request->visit_all)
        return FAIL(error, INVALID_ARGUMENT, "give via or visit_all, not both");
    if (request->max_alternatives && (request->n_via || request->visit_all || request->on_edge))
        return FAIL(error, INVALID_ARGUMENT,
                    "max_alternatives cannot go with via, visit_all or on_edge: ask for one leg");
    return check_names("via", request->via, request->n_via, MAX_STOPS, error) &&
           check_range("max_alternatives", request->max_alternatives, 0, MAX_ALTERNATIVES, error) &&
           (!request->on_edge || check_edge_position(request, error)) &&
           check_extra_seconds(request, error);
}

bool check_ceilings(Enad__V1__Ceiling **ceilings, size_t count, GError **error)
{
    bool valid = check_count("ceilings", count, MAX_CEILINGS, error);
    for (size_t i = 0; i < count && valid; i++)
        valid = check_name("the attribute of a ceiling", ceilings[i]->attribute, error) &&
                check_finite("the max of a ceiling", ceilings[i]->max, error);
    return valid;
}

static bool check_goal_episodes(const Enad__V1__PlanStepRequest *request, GError **error)
{
    const Enad__V1__EpisodeSet *set = request->goal_episodes;
    if (set->n_ids == 0 && set->n_tags == 0)
        return FAIL(error, INVALID_ARGUMENT, "goal_episodes has neither IDs nor tags");
    if (request->context && request->context->n_prefer)
        return FAIL(error, INVALID_ARGUMENT, "goal_episodes cannot go with context.prefer");
    if (request->visit_all && request->n_goals == 0 && request->n_goal_codes == 0)
        return FAIL(error, INVALID_ARGUMENT, "visit_all needs goals");
    return check_count("goal_episodes.ids", set->n_ids, MAX_LIST_ENTRIES, error) &&
           check_names("goal_episodes.tags", set->tags, set->n_tags, MAX_CONTEXT_TAGS, error);
}

static bool check_poses(const Enad__V1__PlanStepRequest *request, GError **error)
{
    if (!request->pose || !request->goal_pose)
        return FAIL(error, INVALID_ARGUMENT, "pose and goal_pose go together");
    if (*request->node || request->n_goals || request->node_code || request->n_goal_codes ||
        request->goal_episodes || request->visit_all || request->n_available_actions)
        return FAIL(
            error, INVALID_ARGUMENT,
            "poses cannot go with nodes, codes, goal_episodes, visit_all or available_actions");
    if (name_dispatch_field(request))
        return FAIL(error, INVALID_ARGUMENT, "poses cannot go with %s",
                    name_dispatch_field(request));
    return request->rule <= ENAD__V1__RULE__RULE_OUTCOME ||
           FAIL(error, INVALID_ARGUMENT, "for poses the rule must be guided or outcome");
}

static bool check_start_and_goals(const Enad__V1__PlanStepRequest *request, GError **error)
{
    if (request->pose || request->goal_pose)
        return check_poses(request, error);
    if (request->n_goals == 0 && request->n_goal_codes == 0 && !request->goal_episodes)
        return FAIL(error, INVALID_ARGUMENT, "goals is empty");
    if ((request->node_code && *request->node) || (request->n_goal_codes && request->n_goals))
        return FAIL(error, INVALID_ARGUMENT, "give a place by its name or by its code, not both");
    bool valid = (request->node_code ? check_code("node_code", request->node_code, error)
                                     : check_name("node", request->node, error)) &&
                 check_names("goals", request->goals, request->n_goals,
                             request->visit_all ? MAX_STOPS : MAX_LIST_ENTRIES, error) &&
                 check_count("goal_codes", request->n_goal_codes, MAX_GOAL_CODES, error) &&
                 (!request->goal_episodes || check_goal_episodes(request, error));
    for (size_t i = 0; i < request->n_goal_codes && valid; i++)
        valid = check_code("a goal code", request->goal_codes[i], error);
    return valid;
}

static bool check_avoided_regions(const Enad__V1__PlanStepRequest *request, GError **error)
{
    bool valid = check_count("avoid_regions", request->n_avoid_regions, MAX_REGIONS, error);
    for (size_t i = 0; i < request->n_avoid_regions && valid; i++)
        valid = check_region("an entry of avoid_regions", request->avoid_regions[i], error);
    return valid;
}

static bool check_vehicle(const Enad__V1__Vehicle *vehicle, GError **error)
{
    if (vehicle && *vehicle->load_set && vehicle->load == ENAD__V1__LOAD__LOAD_EMPTY)
        return FAIL(error, INVALID_ARGUMENT, "an empty vehicle has no load_set");
    return !vehicle || (check_text("vehicle.type", vehicle->type, MAX_NAME_BYTES, error) &&
                        check_text("vehicle.load_set", vehicle->load_set, MAX_NAME_BYTES, error));
}

bool check_departure(int64_t depart_us, const char *robot, const Enad__V1__Vehicle *vehicle,
                     GError **error)
{
    return check_date("depart_us", depart_us, error) &&
           check_text("robot", robot, MAX_NAME_BYTES, error) && check_vehicle(vehicle, error);
}

static bool check_plan(struct call *call, GError **error)
{
    const Enad__V1__PlanStepRequest *request = call->request;
    return check_start_and_goals(request, error) && check_avoided_regions(request, error) &&
           check_departure(request->depart_us, request->robot, request->vehicle, error) &&
           check_ceilings(request->ceilings, request->n_ceilings, error) &&
           check_names("avoid", request->avoid, request->n_avoid, MAX_LIST_ENTRIES, error) &&
           check_names("available_actions", request->available_actions,
                       request->n_available_actions, MAX_LIST_ENTRIES, error) &&
           check_avoided_actions(request, error) && check_dispatch(request, error) &&
           check_context(request->context, error) &&
           check_count("max_episode_ids", request->max_episode_ids, MAX_PAGE_SIZE, error);
}

static bool read_plan(struct call *call, const struct workspace *workspace)
{
    call->plan = plan_step(workspace, call->request);
    return call->plan;
}

static void finish_plan(struct call *call)
{
    const Enad__V1__PlanStepRequest *request = call->request;
    Enad__V1__PlanStepResponse *result = call->result = call->plan->response;
    if (request->dry_run)
        return;
    result->decision_id = decision_log_add(call->service->decisions, call->plan, call->memory);
    if (result->no_route)
        metrics_count_no_route(call->service->metrics, result->no_route->cause);
}

const struct call_type CALL_PLAN_STEP = {
    .role = ROLE(ROBOT), .check = check_plan, .read = read_plan, .finish = finish_plan};

static bool check_cognitive_map(struct call *call, GError **error)
{
    const Enad__V1__GetCognitiveMapRequest *request = call->request;
    return check_context(request->context, error) &&
           check_names("avoid", request->avoid, request->n_avoid, MAX_LIST_ENTRIES, error) &&
           check_ceilings(request->ceilings, request->n_ceilings, error);
}

static bool read_cognitive_map(struct call *call, const struct workspace *workspace)
{
    return draw_sphere(workspace, call->request, call->result);
}

const struct call_type CALL_GET_COGNITIVE_MAP = {
    .role = ROLE(OPERATOR), .check = check_cognitive_map, .read = read_cognitive_map, .slow = true};
