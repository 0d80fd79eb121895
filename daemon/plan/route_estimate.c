#include "daemon/plan/route_estimate.h"

#include "daemon/plan/estimating.h"
#include "daemon/plan/no_route.h"
#include "daemon/plan/veto.h"
#include "daemon/route/reach.h"

enum {
    /* A longer route would hold up the event loop. */
    MAX_QUICK_NODES = 256,
};

struct named_route {
    const Enad__V1__EstimateRouteRequest *request;
    const struct query *query;
    const struct place *places;
    struct barriers barriers;
    struct network network;
    /* The moves so far, and how many of them lie before each stop. */
    GArray *moves;
    GArray *stops;
};

static char *action_at(const struct named_route *route, size_t step)
{
    return route->request->n_actions ? route->request->actions[step] : "";
}

/* As in an episode, a repeated name without an action is no move. */
static bool is_stop(const struct named_route *route, size_t step)
{
    return g_str_equal(route->places[step].name, route->places[step + 1].name) &&
           !*action_at(route, step);
}

/* A node that is closed only to transit is open to a robot that stops there. */
static struct ids list_stop_nodes(const struct named_route *route)
{
    g_autoptr(GArray) nodes = id_array_new();
    for (size_t i = 0; i < route->request->n_nodes; i++)
        if (i + 1 == route->request->n_nodes || is_stop(route, i))
            FOR_EACH_ID (node, route->places[i].nodes)
                id_array_add(nodes, node);
    return ids_make_set(pool_copy_array(route->query->pool, nodes), nodes->len);
}

/* How many of the kinds of move it is: any, active and open. */
static int openness(const struct network *network, uint32_t move)
{
    return reach_can_pass(network, ANY_MOVE, move) + reach_can_pass(network, ACTIVE_MOVE, move) +
           reach_can_pass(network, OPEN_MOVE, move);
}

static double cost_of_move(const struct network *network, uint32_t move)
{
    return step_cost(network_quote(network, network->topology->moves[move].action).price,
                     network_chance(network, move));
}

static bool is_better_move(const struct network *network, uint32_t move, uint32_t other)
{
    const struct topology *topology = network->topology;
    if (openness(network, move) != openness(network, other))
        return openness(network, move) > openness(network, other);
    if (cost_of_move(network, move) != cost_of_move(network, other))
        return cost_of_move(network, move) < cost_of_move(network, other);
    int order = strcmp(topology->action_names[topology->moves[move].action],
                       topology->action_names[topology->moves[other].action]);
    return order ? order < 0
                 : strcmp(topology->node_names[move_origin(topology, move)],
                          topology->node_names[move_origin(topology, other)]) < 0;
}

/* The best move for a step, or 0. At a station it must go on from where the last one ended. */
static uint32_t choose_move(const struct named_route *route, size_t step)
{
    const struct topology *topology = route->network.topology;
    struct ids made = ids_of(route->moves);
    g_autoptr(GArray) moves = find_moves(route->query, route->places[step].name,
                                         route->places[step + 1].name, action_at(route, step));
    uint32_t best = 0;
    FOR_EACH_ID (move, ids_of(moves))
        if ((!made.count ||
             topology->moves[made.at[made.count - 1]].to == move_origin(topology, move)) &&
            (!best || is_better_move(&route->network, move, best)))
            best = move;
    return best;
}

static Enad__V1__NoRoute *refuse_step(const struct named_route *route, size_t step, uint32_t move)
{
    struct pool *pool = route->query->pool;
    Enad__V1__NoRoute *no_route =
        no_route_new(pool,
                     cause_without_way(reach_can_pass(&route->network, ACTIVE_MOVE, move),
                                       reach_can_pass(&route->network, ANY_MOVE, move)),
                     NULL);
    const char *fault = no_route->cause == CAUSE(EXCLUDED_BY_CONTEXT)
                            ? "needs episodes that the context excludes"
                        : route->query->memory->site.map ? "is no edge of the map"
                                                         : "is no remembered move";
    if (no_route->cause == CAUSE(CUT_OFF)) {
        no_route->vetoes = POOL_ARRAY(pool, Enad__V1__Veto *, no_route->n_vetoes = 1);
        Enad__V1__Veto *veto = no_route->vetoes[0] =
            veto_describe(&route->barriers, route->network.topology->moves[move].action);
        fault = pool_printf(pool, "is cut off: action '%s' %s", veto->action->name,
                            veto_word(&route->barriers, veto));
    }
    no_route->message = pool_printf(pool, "step %zu, from '%s' to '%s', %s", step + 1,
                                    route->places[step].name, route->places[step + 1].name, fault);
    return no_route;
}

/* Returns why that cannot be done, or NULL. */
static Enad__V1__NoRoute *find_route_moves(const struct named_route *route)
{
    for (size_t i = 0; i < route->request->n_nodes; i++)
        if (route->places[i].nodes.count == 0)
            return no_route_unknown_node(route->query,
                                         (struct journey){.start_name = route->places[i].name});
    for (size_t step = 0; step + 1 < route->request->n_nodes; step++) {
        if (is_stop(route, step)) {
            id_array_add(route->stops, route->moves->len);
            continue;
        }
        uint32_t move = choose_move(route, step);
        if (!reach_can_pass(&route->network, OPEN_MOVE, move))
            return refuse_step(route, step, move);
        id_array_add(route->moves, move);
    }
    id_array_add(route->stops, route->moves->len);
    return NULL;
}

static void time_route(const struct estimating *estimating, const struct named_route *route,
                       Enad__V1__EstimateRouteResponse *response)
{
    struct ids moves = ids_of(route->moves);
    struct trip_time time = {.extra_seconds = estimating_wait(estimating, &route->network, moves)};
    struct forecast forecast = forecast_along(&route->network, moves);
    response->status =
        moves.count ? ENAD__V1__STATUS__STATUS_MOVE : ENAD__V1__STATUS__STATUS_AT_GOAL;
    response->expected_seconds = forecast.seconds + time.extra_seconds;
    response->expected_steps = forecast.steps;
    response->arrival_chance = forecast.arrival_chance;
    uint32_t first = 0;
    FOR_EACH_ID (end, moves.count ? ids_of(route->stops) : (struct ids){0}) {
        struct ids leg = {moves.at + first, end - first};
        trip_time_add(&time,
                      route_time(route->query, leg, forecast_along(&route->network, leg).seconds));
        first = end;
    }
    struct arrival arrival = arrival_of(&route->query->costs.knowledge, time);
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
    const struct query *query = &estimating.query;
    g_autoptr(GArray) moves = id_array_new();
    g_autoptr(GArray) stops = id_array_new();
    struct named_route route = {request, query, query->journey.goals, .moves = moves,
                                .stops = stops};
    route.barriers =
        barriers_raise(query->memory, &query->restrictions, list_stop_nodes(&route), query->pool);
    route.network = network_within(query, &route.barriers);
    response->no_route = find_route_moves(&route);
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
