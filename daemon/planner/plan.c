#include "daemon/planner/plan.h"

#include "daemon/planner/evidence.h"
#include "daemon/planner/forecast.h"
#include "daemon/planner/guided.h"
#include "daemon/planner/near_names.h"
#include "daemon/planner/no_route.h"
#include "daemon/planner/published.h"
#include "daemon/planner/rationale.h"

enum {
    DEFAULT_EPISODE_IDS = 16,
    /* Further unknown nodes are named without suggestions. */
    MAX_SUGGESTED_NODES = 4,
    /* A long route cites fewer episodes per step, so that it fits in a frame. */
    MAX_ROUTE_EPISODE_IDS = 500000,
};

static bool note_if_unknown(const struct workspace *workspace, char *name,
                            Enad__V1__PlanStepResponse *response)
{
    if (memory_find_node(workspace->memory, name) != NOWHERE)
        return true;
    Enad__V1__UnknownNode *unknown = NEW_MESSAGE(workspace->arena, UnknownNode, unknown_node);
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
                               const Enad__V1__PlanStepRequest *request,
                               Enad__V1__PlanStepResponse *response)
{
    const struct memory *memory = workspace->memory;
    response->unknown_tags = selection_unknown_tags(memory, request->context, workspace->arena,
                                                    &response->n_unknown_tags);
    response->unknown_actions =
        ARENA_ARRAY(workspace->arena, Enad__V1__Action *, request->n_avoid_actions);
    for (size_t i = 0; i < request->n_avoid_actions; i++) {
        Enad__V1__Action *action = request->avoid_actions[i];
        if (!memory_find_action(memory, memory_find_node(memory, action->node), action->name))
            response->unknown_actions[response->n_unknown_actions++] = action;
    }
    response->unknown_nodes = ARENA_ARRAY(workspace->arena, Enad__V1__UnknownNode *,
                                          1 + request->n_goals + request->n_avoid);
    bool finished = note_if_unknown(workspace, request->node, response);
    for (size_t i = 0; i < request->n_goals && finished; i++)
        finished = note_if_unknown(workspace, request->goals[i], response);
    for (size_t i = 0; i < request->n_avoid && finished; i++)
        finished = note_if_unknown(workspace, request->avoid[i], response);
    return finished;
}

/* Finds the most preferred episodes that speak for a guided step: for the goal if any do, and
 * otherwise for the farthest of the nodes `ahead`. */
static bool stake_guided_claim(const struct guide *guide, struct ids ahead, struct claim *claim)
{
    const struct query *query = guide->query;
    uint32_t layers = selection_layer_count(&query->selection);
    for (uint32_t layer = layers; layer-- > 0 && !claim->vote;) {
        claim->layer = layer;
        claim->vote = votes_for(guide->votes, layer, claim->action);
    }
    for (uint32_t layer = layers; layer-- > 0 && !claim->vote;) {
        claim->layer = layer;
        if (!evidence_find_subgoal(query, claim, ahead))
            return false;
    }
    return true;
}

/* `ahead` holds the route's nodes after this step's. Returns NULL on giving up. */
static Enad__V1__RouteStep *describe_step(const struct guide *guide, const struct option *option,
                                          struct ids ahead, size_t max_ids, bool *cites_preferred)
{
    const struct query *query = guide->query;
    struct claim claim = {option->action, option->next, .layer = option->layer};
    struct evidence evidence;
    if ((query_is_guided(query) && !stake_guided_claim(guide, ahead, &claim)) ||
        !evidence_gather(query, claim, max_ids, &evidence))
        return NULL;
    *cites_preferred = claim.layer == LAYER_PREFERRED;
    bool priced_by_preferred =
        !query_is_guided(query) || guide->graph->estimates[option->action].preferred;

    Enad__V1__RouteStep *step = NEW_MESSAGE(query->arena, RouteStep, route_step);
    step->node = node_name(query->memory, option->node);
    step->action = option->name;
    step->next_node = node_name(query->memory, option->next);
    step->seconds = graph_seconds(guide->graph, option->action);
    step->chance = option->chance;
    step->subgoal = node_name(query->memory, claim.subgoal);
    step->prefer_fell_back = selection_layer_count(&query->selection) > LAYER_PREFERRED &&
                             !(*cites_preferred && priced_by_preferred);
    step->utility = evidence.utility;
    step->episode_count = evidence.count;
    step->n_episode_ids = evidence.term_count;
    step->episode_ids = ARENA_ARRAY(query->arena, uint64_t, evidence.term_count);
    for (size_t i = 0; i < evidence.term_count; i++)
        step->episode_ids[i] = evidence.terms[i].recency.id;
    return step;
}

/* Describes the first step, or all of them if the request wants the route. */
static bool describe_route(const struct guide *guide, const GArray *route,
                           Enad__V1__Decision *decision)
{
    const struct query *query = guide->query;
    const Enad__V1__PlanStepRequest *request = query->request;
    Enad__V1__PlanStepResponse *response = decision->response;
    uint32_t *nodes = ARENA_ARRAY(query->arena, uint32_t, route->len);
    for (uint32_t i = 0; i < route->len; i++)
        nodes[i] = option_at(route, i)->next;

    uint32_t count = request->want_route ? route->len : 1;
    size_t max_ids = request->max_episode_ids ? request->max_episode_ids : DEFAULT_EPISODE_IDS;
    response->route = ARENA_ARRAY(query->arena, Enad__V1__RouteStep *, count);
    for (uint32_t i = 0; i < count; i++) {
        bool cites_preferred = false;
        response->route[i] = describe_step(
            guide, option_at(route, i), (struct ids){nodes + i, route->len - i},
            i ? MIN(max_ids, MAX_ROUTE_EPISODE_IDS / count) : max_ids, &cites_preferred);
        if (!response->route[i])
            return false;
        if (i == 0)
            decision->cites_preferred = cites_preferred;
    }
    response->n_route = request->want_route ? count : 0;
    return true;
}

static void adopt_first_step(Enad__V1__PlanStepResponse *response)
{
    const Enad__V1__RouteStep *step = response->route[0];
    response->status = ENAD__V1__STATUS__STATUS_MOVE;
    response->action = step->action;
    response->next_node = step->next_node;
    response->utility = step->utility;
    response->episode_ids = step->episode_ids;
    response->n_episode_ids = step->n_episode_ids;
    response->episode_count = step->episode_count;
    response->subgoal = step->subgoal;
    response->prefer_fell_back = step->prefer_fell_back;
}

static bool advise(const struct guide *guide, const struct option *winner,
                   Enad__V1__Decision *decision)
{
    const struct query *query = guide->query;
    bool guided = query_is_guided(query);
    bool want_route = query->request->want_route;
    g_autoptr(GArray) route = g_array_append_vals(options_new(), winner, 1);
    bool routed = guided ? guided_complete_route(guide, route)
                         : !want_route || published_complete_route(guide, route);
    if (!routed || !describe_route(guide, route, decision))
        return false;
    uint32_t last = option_at(route, route->len - 1)->next;
    if (want_route && !query_is_goal(query, last)) {
        decision->response->no_route = no_route_new(
            query->arena, CAUSE(ROUTE_FAILED),
            arena_printf(query->arena, "the published rule got stuck at '%s' after %u steps",
                         node_name(query->memory, last), route->len));
        return true;
    }
    adopt_first_step(decision->response);
    return forecast(guide, option_at(route, 0), guided ? 1 : route->len, decision->response);
}

static Enad__V1__NoRoute *explain_no_winner(const struct guide *guide, const GArray *options)
{
    const struct query *query = guide->query;
    if (isinf(guide->field->cost_to_go[query->node]))
        return no_route_diagnose(guide);
    const struct option *open = options_winner(options);
    if (open)
        return no_route_new(query->arena, CAUSE(NO_EVIDENCE),
                            "no active episode links an action here to the goal; the guided rule "
                            "has a route");
    return no_route_new(query->arena, CAUSE(NO_AVAILABLE_ACTION),
                        "none of the available actions has a known way on to the goal");
}

static bool choose(const struct guide *guide, Enad__V1__Decision *decision)
{
    const struct query *query = guide->query;
    g_autoptr(GArray) options = options_new();
    const struct option *winner = NULL;
    if (query_is_guided(query))
        winner = guided_choose(guide, query->node, true, options);
    else if (!published_choose(guide, options, &winner))
        return false;
    if (!effort_spend(query->effort, (uint64_t)options->len * EFFORT_PER_STATE))
        return false;
    describe_choice(guide, options, winner, decision);
    if (winner)
        return advise(guide, winner, decision);
    decision->response->no_route = explain_no_winner(guide, options);
    return decision->response->no_route;
}

static bool is_at_goal(const Enad__V1__PlanStepRequest *request)
{
    for (size_t i = 0; i < request->n_goals; i++)
        if (g_str_equal(request->goals[i], request->node))
            return true;
    return false;
}

static bool decide(const struct workspace *workspace, Enad__V1__Decision *decision)
{
    Enad__V1__PlanStepResponse *response = decision->response;
    if (is_at_goal(decision->request)) {
        response->status = ENAD__V1__STATUS__STATUS_AT_GOAL;
        response->arrival_chance = 1;
        decision->reason = "the robot is at a goal";
        return true;
    }
    struct query query;
    query_init(&query, workspace, decision->request, workspace->memory->closures);
    if (query.node == NOWHERE || query.goals.count == 0) {
        response->no_route = no_route_unknown_node(&query);
        return true;
    }
    struct guide guide;
    bool finished = guide_open(&guide, &query) && choose(&guide, decision);
    guide_close(&guide);
    return finished;
}

Enad__V1__Decision *plan_step(const struct workspace *workspace, Enad__V1__PlanStepRequest *request)
{
    struct arena *arena = workspace->arena;
    Enad__V1__Decision *decision = NEW_MESSAGE(arena, Decision, decision);
    decision->request = request;
    decision->response = NEW_MESSAGE(arena, PlanStepResponse, plan_step_response);
    decision->memory = NEW_MESSAGE(arena, MemoryVersion, memory_version);
    decision->memory->version = workspace->memory->version.number;
    decision->memory->imprints = workspace->memory->version.imprints;
    if (!note_unknown_names(workspace, request, decision->response) || !decide(workspace, decision))
        return NULL;
    if (decision->response->no_route) {
        decision->response->status = ENAD__V1__STATUS__STATUS_NO_ROUTE;
        decision->reason = decision->response->no_route->message;
    }
    return decision;
}
