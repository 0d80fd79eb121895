#include "daemon/planner/leg.h"

#include "daemon/planner/evidence.h"
#include "daemon/planner/forecast.h"
#include "daemon/planner/guided.h"
#include "daemon/planner/no_route.h"
#include "daemon/planner/published.h"
#include "daemon/planner/rationale.h"
#include "daemon/planner/routes.h"
#include "daemon/planner/subgoal.h"
#include "proto/contract.h"

enum {
    DEFAULT_EPISODE_IDS = 16,
    /* A long route cites fewer episodes per step, so that it fits in a frame. */
    MAX_ROUTE_EPISODE_IDS = 500000,
};

struct plan *plan_new(const struct workspace *workspace, Enad__V1__PlanStepRequest *request)
{
    struct pool *pool = workspace->pool;
    struct plan *plan = POOL_ZEROS(pool, struct plan, 1);
    Enad__V1__Decision *decision = plan->decision = NEW_MESSAGE(pool, Decision, decision);
    decision->request = request;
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

void plan_withdraw_move(struct plan *plan)
{
    Enad__V1__PlanStepResponse *response = plan->response;
    response->action = response->next_node = response->subgoal = "";
    response->utility = response->expected_seconds = response->expected_steps =
        response->arrival_chance = 0;
    response->n_episode_ids = response->episode_count = 0;
    response->next_code = NULL;
    response->next_pose = NULL;
}

void plan_rest_on(struct plan *plan, const struct query *query, const struct claim *claim)
{
    plan->basis = (struct basis){
        {claim->action_moves, claim->end_moves, claim->goal_moves, query->blocked_moves}};
    plan->decision->cites_preferred = claim->layer == LAYER_PREFERRED;
    plan->decision->code_peaks = claim->peaks;
    plan->decision->n_code_peaks = claim->peak_count;
}

size_t plan_max_episode_ids(const Enad__V1__PlanStepRequest *request)
{
    return request->max_episode_ids ? request->max_episode_ids : DEFAULT_EPISODE_IDS;
}

/* Finds the most preferred episodes that speak for a guided step: for the goal if any do, and
 * otherwise for the farthest of the nodes `ahead`. */
static bool cite_guided(const struct guide *guide, struct ids ahead, uint32_t action,
                        size_t max_ids, struct claim *claim, uint32_t *subgoal,
                        struct evidence *evidence)
{
    const struct query *query = guide->query;
    uint32_t layers = selection_layer_count(&query->selection);
    for (uint32_t layer = layers; layer-- > 0 && !claim->vote;) {
        claim->layer = layer;
        claim->vote = votes_for(guide->votes, layer, action);
    }
    if (claim->vote) {
        claim->set = guide->votes->voters;
        return evidence_gather(query, claim, max_ids, evidence);
    }
    for (uint32_t layer = layers; layer-- > 0 && *subgoal == NOWHERE;) {
        claim->layer = layer;
        if (!subgoal_find(query, claim, ahead, max_ids, subgoal, evidence))
            return false;
    }
    return true;
}

/* `ahead` holds the route's nodes after this step's. Returns NULL on giving up. */
static Enad__V1__RouteStep *describe_step(const struct guide *guide, const struct option *option,
                                          struct ids ahead, size_t max_ids, struct claim *claim)
{
    const struct query *query = guide->query;
    *claim = claim_new(query, option->action, option->next, option->layer);
    uint32_t subgoal = NOWHERE;
    struct evidence evidence = {0};
    if (query_is_guided(query)
            ? !cite_guided(guide, ahead, option->action, max_ids, claim, &subgoal, &evidence)
            : !published_cite(query, claim, max_ids, &evidence))
        return NULL;
    bool priced_by_preferred = !query_is_guided(query) || query->selection.has_models ||
                               graph_estimate(guide->graph, option->action)->preferred;

    Enad__V1__RouteStep *step = NEW_MESSAGE(query->pool, RouteStep, route_step);
    step->node = node_name(query->memory, option->node);
    step->action = option->name;
    step->next_node = node_name(query->memory, option->next);
    step->seconds = graph_seconds(guide->graph, option->action);
    step->chance = option->chance;
    step->subgoal = node_name(query->memory, subgoal);
    step->prefer_fell_back = selection_layer_count(&query->selection) > LAYER_PREFERRED &&
                             !(claim->layer == LAYER_PREFERRED && priced_by_preferred);
    step->map_only =
        edge_of(query->topology, option->action) && evidence.count == 0 &&
        (query_is_guided(query) ||
         graph_tries(guide->graph, edge_of(query->topology, option->action)->move) == 0);
    step->utility = evidence.utility;
    step->episode_count = evidence.count;
    step->n_episode_ids = evidence.term_count;
    step->episode_ids = evidence_ids(&evidence, query->pool);
    return step;
}

/* Describes the first step, or all of them if the request wants the route. */
static bool describe_route(const struct guide *guide, const GArray *route, struct plan *plan)
{
    const struct query *query = guide->query;
    const Enad__V1__PlanStepRequest *request = query->request;
    Enad__V1__PlanStepResponse *response = plan->response;
    uint32_t count = request->want_route ? route->len : 1;
    size_t max_ids = plan_max_episode_ids(request);
    response->route = POOL_ARRAY(query->pool, Enad__V1__RouteStep *, count);
    for (uint32_t i = 0; i < count; i++) {
        struct claim claim;
        response->route[i] = describe_step(
            guide, option_at(route, i), (struct ids){plan->route.at + i, plan->route.count - i},
            i ? MIN(max_ids, MAX_ROUTE_EPISODE_IDS / count) : max_ids, &claim);
        if (!response->route[i] || effort_is_abandoned(query->effort))
            return false;
        if (i == 0)
            plan_rest_on(plan, query, &claim);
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
    response->map_only = step->map_only;
    response->prefer_fell_back = step->prefer_fell_back;
}

/* Fills `route` with the steps to describe, `moves` with a guided route's moves after the first,
 * and the plan with the nodes. */
static bool find_route(const struct guide *guide, GArray *route, GArray *moves, struct plan *plan)
{
    const struct query *query = guide->query;
    bool want_route = query->request->want_route;
    if (query_is_guided(query) ? !routes_follow(guide, option_at(route, 0)->next, moves)
                               : want_route && !published_complete_route(guide, route))
        return false;
    uint32_t *nodes = POOL_ARRAY(query->pool, uint32_t, route->len + moves->len);
    plan->route = (struct ids){nodes, route->len + moves->len};
    FOR_EACH_OPTION (step, route)
        *nodes++ = step->next;
    FOR_EACH_ID (move, ids_of(moves)) {
        *nodes++ = query->topology->moves[move].to;
        if (want_route)
            g_array_append_vals(route, (struct option[]){option_of_move(guide, move)}, 1);
    }
    forecast_prefetch(guide, ids_of(moves));
    return true;
}

static bool passes_fork(const struct guide *guide, const struct option *first, struct ids moves)
{
    uint8_t traits = guide->graph->traits[first->action];
    FOR_EACH_ID (move, guide->graph->forking_actions ? moves : (struct ids){0})
        traits |= guide->graph->traits[guide->query->topology->moves[move].action];
    return traits & TRAIT_FORKS;
}

static bool advise(const struct guide *guide, const struct option *winner, struct plan *plan)
{
    const struct query *query = guide->query;
    g_autoptr(GArray) route = g_array_append_vals(options_new(), winner, 1);
    g_autoptr(GArray) moves = g_array_sized_new(false, false, sizeof(uint32_t), 128);
    if (!find_route(guide, route, moves, plan) || !describe_route(guide, route, plan))
        return false;
    uint32_t last = plan->route.at[plan->route.count - 1];
    if (query->request->want_route && !query_is_goal(query, last)) {
        plan->response->no_route = no_route_new(
            query->pool, CAUSE(ROUTE_FAILED),
            pool_printf(query->pool, "the published rule got stuck at '%s' after %u steps",
                        node_name(query->memory, last), route->len));
        return true;
    }
    adopt_first_step(plan->response);
    plan->response->next_code =
        code_of_node(query->memory->catalog, query->memory->sizes, winner->next, query->pool);
    if (query_is_guided(query) && !query->request->n_available_actions &&
        !passes_fork(guide, winner, ids_of(moves))) {
        forecast_route(guide, winner, ids_of(moves), plan->response);
        return true;
    }
    return forecast(guide, option_at(route, 0), query_is_guided(query) ? 1 : route->len,
                    plan->response);
}

static Enad__V1__NoRoute *explain_no_winner(const struct guide *guide, const GArray *options)
{
    const struct query *query = guide->query;
    if (isinf(guide->field->cost_to_go[query->node]))
        return no_route_diagnose(guide);
    const struct option *open = options_winner(options);
    if (open)
        return no_route_new(query->pool, CAUSE(NO_EVIDENCE),
                            "no active episode links an action here to the goal; the guided rule "
                            "has a route");
    return no_route_new(query->pool, CAUSE(NO_AVAILABLE_ACTION),
                        "none of the available actions has a known way on to the goal");
}

static void announce(const struct plan *plan)
{
    if (plan->herald && !plan->response->no_route)
        plan->herald->announce(plan->herald->data, plan->response);
}

static bool afford_options(const struct query *query, size_t count)
{
    return effort_spend(query->effort, count * EFFORT_PER_STATE);
}

/* The routes know the move, so its rivals matter only to the description. */
static bool follow_routes(const struct guide *guide, struct plan *plan)
{
    const struct query *query = guide->query;
    uint32_t move = routes_next_move(guide, query->node);
    scan_prefetch(query->memory, (struct ids){&move, 1});
    prefetch(node_name(query->memory, query->topology->moves[move].to));
    if (!move || !afford_options(query, actions_at(query->topology, query->node).count) ||
        !advise(guide, (struct option[]){option_of_move(guide, move)}, plan))
        return false;
    announce(plan);
    g_autoptr(GArray) options = options_new();
    describe_choice(guide, options, guided_choose(guide, query->node, false, options),
                    plan->decision);
    if (!query->request->visit_all)
        routes_chart_ahead(guide);
    return true;
}

static bool choose(const struct guide *guide, struct plan *plan)
{
    const struct query *query = guide->query;
    bool now = !query->journey.later;
    if (query_is_guided(query) && !(now && query->request->n_available_actions) &&
        !isinf(guide->field->cost_to_go[query->node]))
        return follow_routes(guide, plan);
    g_autoptr(GArray) options = options_new();
    const struct option *winner = NULL;
    if (query_is_guided(query))
        winner = guided_choose(guide, query->node, now, options);
    else if (!published_choose(guide, options, &winner))
        return false;
    if (!afford_options(query, options->len))
        return false;
    if (!winner)
        plan->response->no_route = explain_no_winner(guide, options);
    if (winner ? !advise(guide, winner, plan) : !plan->response->no_route)
        return false;
    announce(plan);
    describe_choice(guide, options, winner, plan->decision);
    return true;
}

bool plan_leg(const struct workspace *workspace, struct journey journey, struct plan *plan)
{
    g_auto(Query) query;
    query_init(&query, workspace, plan->decision->request, journey);
    if (query_is_goal(&query, query.node) ||
        names_contain(journey.goals, journey.goal_count, journey.node)) {
        plan_arrive(plan);
        return true;
    }
    if (query.node == NOWHERE || query.goals.count == 0) {
        plan->response->no_route = no_route_unknown_node(&query);
        return true;
    }
    struct bit_column *goal_column = NULL;
    query.goal_column = &goal_column;
    struct guide guide;
    bool finished = guide_open(&guide, &query) && choose(&guide, plan);
    guide_close(&guide);
    derived_unref(goal_column);
    return finished;
}
