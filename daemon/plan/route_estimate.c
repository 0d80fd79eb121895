#include "daemon/plan/route_estimate.h"

#include "daemon/plan/estimating.h"
#include "daemon/plan/named_route.h"
#include "proto/contract.h"

enum {
    /* A longer route would hold up the event loop. */
    MAX_QUICK_NODES = 256,
    /* With each of a station's nodes, each time that it is named. */
    MAX_NODES = 100000,
};

static size_t count_nodes(struct journey journey)
{
    size_t count = 0;
    for (size_t i = 0; i < journey.goal_count; i++)
        count += journey.goals[i].nodes.count;
    return count;
}

static void time_route(const struct estimating *estimating, const struct named_route *route,
                       Enad__V1__EstimateRouteResponse *response)
{
    struct ids moves = route->moves;
    struct trip_time time = {.extra_seconds = estimating_wait(estimating, &route->network, moves)};
    struct forecast forecast = forecast_along(&route->network, moves);
    response->status =
        moves.count ? ENAD__V1__STATUS__STATUS_MOVE : ENAD__V1__STATUS__STATUS_AT_GOAL;
    response->expected_seconds = forecast.seconds + time.extra_seconds;
    response->expected_steps = forecast.steps;
    response->arrival_chance = forecast.arrival_chance;
    uint32_t first = 0;
    FOR_EACH_ID (end, moves.count ? route->stops : (struct ids){0}) {
        struct ids leg = {moves.at + first, end - first};
        trip_time_add(&time, route_time(&estimating->query, leg,
                                        forecast_along(&route->network, leg).seconds));
        first = end;
    }
    struct arrival arrival = arrival_of(&estimating->query.costs.knowledge, time);
    response->median_seconds = arrival.median;
    response->p90_seconds = arrival.p90;
    FOR_EACH_ID (move, moves)
        response->guessed_steps +=
            !(route->network.prices->traits[route->network.topology->moves[move].action] &
              TRAIT_TIMED);
}

bool estimate_route(const struct workspace *workspace,
                    const Enad__V1__EstimateRouteRequest *request,
                    Enad__V1__EstimateRouteResponse *response)
{
    Enad__V1__PlanStepRequest conditions = ENAD__V1__PLAN_STEP_REQUEST__INIT;
    conditions.goals = request->nodes;
    conditions.n_goals = request->n_nodes;
    conditions.context = request->context;
    conditions.depart_us = request->depart_us;
    conditions.vehicle = request->vehicle;
    conditions.robot = request->robot;
    struct estimating estimating;
    if ((workspace_is_on_loop(workspace) && request->n_nodes > MAX_QUICK_NODES) ||
        !estimating_open(&estimating, workspace, &conditions))
        return false;
    size_t node_count = count_nodes(estimating.query.journey);
    if (workspace_is_on_loop(workspace) && node_count > MAX_QUICK_NODES)
        return false;
    if (node_count > MAX_NODES)
        return FAIL(workspace->error, LIMIT_EXCEEDED,
                    "the route and its stations have %zu nodes, and at most %d are allowed",
                    node_count, MAX_NODES);
    struct named_route route =
        named_route_resolve(&estimating.query, request->n_actions ? request->actions : NULL);
    response->no_route = route.no_route;
    response->unknown_tags = estimating.response.unknown_tags;
    response->n_unknown_tags = estimating.response.n_unknown_tags;
    response->unknown_nodes = estimating.response.unknown_nodes;
    response->n_unknown_nodes = estimating.response.n_unknown_nodes;
    response->status = ENAD__V1__STATUS__STATUS_NO_ROUTE;
    response->expected_seconds = response->median_seconds = response->p90_seconds =
        response->expected_steps = INFINITY;
    if (!response->no_route)
        time_route(&estimating, &route, response);
    return true;
}
