#include "daemon/plan/origins.h"

#include <stdlib.h>

#include "daemon/plan/advice.h"
#include "daemon/plan/incident.h"
#include "daemon/plan/no_route.h"
#include "daemon/plan/trips/travel.h"
#include "daemon/plan/veto.h"
#include "daemon/route/reach.h"
#include "proto/contract.h"

static int compare_names(const void *left, const void *right, void *memory)
{
    return strcmp(node_name(memory, *(const uint32_t *)left),
                  node_name(memory, *(const uint32_t *)right));
}

struct ids nodes_by_name(const struct query *query, struct ids nodes)
{
    uint32_t *copy = POOL_ARRAY(query->pool, uint32_t, nodes.count);
    memcpy(copy, nodes.at, nodes.count * sizeof(*copy));
    qsort_r(copy, nodes.count, sizeof(*copy), compare_names, (void *)query->memory);
    return (struct ids){copy, nodes.count};
}

struct origins origins_among(const struct query *query, struct ids nodes)
{
    struct origins origins = {POOL_ARRAY(query->pool, struct origin, nodes.count), 0};
    struct barriers barriers =
        barriers_raise(query->memory, &query->restrictions, nodes, query->pool);
    nodes = nodes_by_name(query, nodes);
    for (int is_forced = 0; is_forced < 2 && origins.count == 0; is_forced++)
        FOR_EACH_ID (node, nodes)
            if (is_forced || !barriers_close_node(&barriers, node))
                origins.at[origins.count++] = (struct origin){.node = node};
    return origins;
}

/* The likeliest of these moves of one action, then the first by the name of its end; or 0. */
static uint32_t likeliest(const struct query *query, struct ids moves)
{
    const struct topology *topology = query->memory->topology;
    const struct move *parts = topology->moves;
    uint32_t best = moves.count ? moves.at[0] : 0;
    FOR_EACH_ID (move, moves) {
        double lead = move_chance(query->costs.prices, topology, move) -
                      move_chance(query->costs.prices, topology, best);
        if (lead > 0 || (lead == 0 && compare_names(&parts[move].to, &parts[best].to,
                                                    (void *)query->memory) < 0))
            best = move;
    }
    return best;
}

/* 0 if no such edge is known. */
static bool find_edge(const struct query *query, uint32_t *edge)
{
    const Enad__V1__EdgePosition *position = query->request->on_edge;
    const struct move *parts = query->memory->topology->moves;
    g_autoptr(GArray) moves =
        find_moves(query, query->journey.start_name, position->to_node, position->action);
    *edge = likeliest(query, ids_of(moves));
    FOR_EACH_ID (move, ids_of(moves))
        if (parts[move].action != parts[*edge].action)
            return FAIL(query->workspace->error, INVALID_ARGUMENT,
                        "on_edge fits several edges from '%s': give the node, and the edge's own "
                        "name as the action",
                        query->journey.start_name);
    return true;
}

/* 0 if there is none. */
static uint32_t find_way_back(const struct topology *topology, uint32_t edge)
{
    uint32_t action = topology->reverses[topology->moves[edge].action];
    FOR_EACH_ID (move, action ? moves_of(topology, action) : (struct ids){0})
        if (move_origin(topology, move) == topology->moves[edge].to &&
            topology->moves[move].to == move_origin(topology, edge))
            return move;
    return 0;
}

/* Delays count in full, since they may all lie ahead. */
static struct quote quote_rest(const struct query *query, uint32_t move, double share)
{
    uint32_t action = query->memory->topology->moves[move].action;
    const struct quote *whole = quote_of(query->costs.prices, action);
    struct quote rest = query_quote(query, action);
    rest.price -= (1 - share) * whole->price;
    rest.seconds -= (1 - share) * whole->seconds;
    return rest;
}

static void add_end(const struct query *query, const struct network *network, uint32_t move,
                    double share, struct origins *origins)
{
    if (move && reach_can_pass(network, OPEN_MOVE, move))
        origins->at[origins->count++] = (struct origin){
            network->topology->moves[move].to, move, share, quote_rest(query, move, share).price};
}

static Enad__V1__NoRoute *refuse_edge(const struct query *query, const struct barriers *barriers,
                                      uint32_t edge)
{
    struct pool *pool = query->pool;
    const Enad__V1__EdgePosition *position = query->request->on_edge;
    if (!edge)
        return no_route_new(pool, CAUSE(NOTHING_REMEMBERED),
                            pool_printf(pool, "no edge '%s' is known at '%s'",
                                        *position->action ? position->action : position->to_node,
                                        query->journey.start_name));
    uint32_t action = query->memory->topology->moves[edge].action;
    char *subject =
        pool_printf(pool, "the robot is on the way from %s, which", name_span(query, action));
    if (!barriers->vetoed[action] && !id_set_has(barriers->shunned_moves, edge))
        return no_route_new(pool, CAUSE(EXCLUDED_BY_CONTEXT),
                            pool_printf(pool, "%s no episode in this context took", subject));
    Enad__V1__Veto *veto = veto_describe(barriers, action);
    Enad__V1__NoRoute *no_route = no_route_new(
        pool, CAUSE(CUT_OFF), pool_printf(pool, "%s %s", subject, veto_word(barriers, veto)));
    no_route->vetoes = POOL_ARRAY(pool, Enad__V1__Veto *, 1);
    no_route->vetoes[no_route->n_vetoes++] = veto;
    return no_route;
}

static bool list_ends(const struct query *query, struct ids first_stops, struct origins *origins,
                      struct plan *plan)
{
    const Enad__V1__EdgePosition *position = query->request->on_edge;
    uint32_t edge = 0;
    if (!find_edge(query, &edge))
        return false;
    struct barriers barriers =
        barriers_raise(query->memory, &query->restrictions, first_stops, query->pool);
    struct network network = network_within(query, &barriers);
    origins->at = POOL_ARRAY(query->pool, struct origin, 2);
    add_end(query, &network, edge, 1 - position->progress, origins);
    if (edge && position->may_turn_back)
        add_end(query, &network, find_way_back(network.topology, edge), position->progress,
                origins);
    if (origins->count == 0)
        plan->response->no_route = refuse_edge(query, &barriers, edge);
    return true;
}

bool origins_find(const struct query *query, struct ids first_stops, struct origins *origins,
                  struct plan *plan)
{
    struct journey journey = query->journey;
    struct ids nodes = find_nodes(query->memory, &journey.start_name, 1, query->pool);
    *origins = (struct origins){0};
    if (nodes.count == 0)
        plan->response->no_route = no_route_unknown_node(query, journey);
    else if (query->request->on_edge)
        return list_ends(query, first_stops, origins, plan);
    else
        *origins = origins_among(query, nodes);
    return true;
}

static void give_lead_in_reason(const struct query *query, struct origins origins,
                                const struct origin *origin, struct plan *plan)
{
    const struct site_scale *scale = &query->costs.prices->conditions.departure.scale;
    bool turns_back = origin->node == query->journey.start;
    const char *why = "the robot cannot turn back";
    plan->response->turn_back = turns_back;
    plan->response->decided_by = DECIDED_BY(NO_ALTERNATIVE);
    if (origins.count > 1) {
        why = turns_back ? "that beats going on" : "that beats turning back";
        plan->response->decided_by = scale->is_measured     ? DECIDED_BY(TIMES)
                                     : scale->is_in_seconds ? DECIDED_BY(MAP)
                                                            : DECIDED_BY(STEPS);
    } else if (turns_back) {
        why = "the way ahead is not open";
        plan->response->decided_by = DECIDED_BY(CLOSURE);
    }
    plan->decision->reason =
        pool_printf(query->pool, "%s to '%s', since %s", turns_back ? "turn back" : "go on",
                    node_name(query->memory, origin->node), why);
}

bool origin_lead_in(const struct query *query, struct origins origins, const struct origin *origin,
                    struct journey journey, struct plan *plan)
{
    struct leg leg;
    if (!leg_open(&leg, query, journey))
        return false;
    g_autoptr(GArray) steps = options_new();
    struct option first = option_of_move(&leg.policy.network, origin->move);
    policy_follow(&leg.policy, &first, steps);
    if (!describe_route(&leg, steps, 1, plan))
        return false;
    Enad__V1__PlanStepResponse *response = plan->response;
    struct quote rest = quote_rest(query, origin->move, origin->share);
    travel_lead_in(&leg, origin->move, rest.seconds);
    plan->route.count = plan->moves.count = 1;
    response->n_route = MIN(response->n_route, 1);
    response->route[0]->seconds = rest.seconds / rest.tries;
    response->expected_seconds = rest.seconds;
    response->expected_steps = rest.tries;
    response->arrival_chance = 1 - origin->share * rest.loss;
    /* The robot is under way already, so whatever it did before adds nothing. */
    struct stretch edge = {plan->moves, origin->move,
                           steps->len > 1 ? option_at(steps, 1)->move : 0};
    plan->time = stretch_time(query, edge, query_quote(query, first.action).seconds);
    trip_time_scale(&plan->time, origin->share);
    give_lead_in_reason(query, origins, origin, plan);
    return true;
}
