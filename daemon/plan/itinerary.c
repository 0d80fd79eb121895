#include "daemon/plan/itinerary.h"

#include "daemon/plan/advice.h"
#include "daemon/plan/no_route.h"
#include "daemon/plan/other_routes.h"
#include "daemon/plan/stops.h"
#include "daemon/plan/trips/travel.h"
#include "proto/contract.h"

struct itinerary {
    const struct query *query;
    struct plan *plan;
    bool is_tour;
    struct stop *stops;
    /* Those still ahead, in order. */
    struct stop_visit *visits;
    uint32_t count;
    /* Without any points if there is nothing to choose. */
    struct stop_table table;
    /* Its start is where the robot is after the steps planned so far. */
    struct journey journey;
    uint32_t step_count;
};

static bool starts_at_station(const struct query *query)
{
    return query->journey.start == NOWHERE &&
           memory_find_place(query->memory, query->journey.start_name, NULL);
}

bool needs_itinerary(const struct query *query)
{
    const Enad__V1__PlanStepRequest *request = query->request;
    return request->n_via || request->on_edge || request->max_alternatives ||
           (request->visit_all && is_cost_rule(query->rule)) || starts_at_station(query);
}

static struct stop stop_at(const struct itinerary *it, uint32_t index)
{
    return it->stops[it->visits[index].stop];
}

/* The place of the stop at which a journey starts, or NULL. */
static const struct place *find_reached(struct journey journey, struct stop stop)
{
    for (size_t i = 0; i < stop.count; i++)
        if (journey_starts_at(journey, stop.places[i]))
            return &stop.places[i];
    return NULL;
}

static void note_stop(const struct itinerary *it, char *name)
{
    Enad__V1__PlanStepResponse *response = it->plan->response;
    struct arrival arrival = arrival_of(&it->query->costs.knowledge, it->plan->time);
    Enad__V1__Stop *stop = NEW_MESSAGE(it->query->pool, Stop, stop);
    stop->name = name;
    stop->node = it->journey.start_name;
    stop->route_steps = it->step_count;
    stop->expected_seconds = response->expected_seconds;
    stop->median_seconds = arrival.median;
    stop->p90_seconds = arrival.p90;
    response->stops[response->n_stops++] = stop;
}

/* Returns whether the robot is at any stop that it can make now. */
static bool drop_reached(struct itinerary *it)
{
    uint32_t before = it->count;
    it->count = 0;
    for (uint32_t i = 0; i < before; i++) {
        const struct place *place =
            it->is_tour || it->count == 0 ? find_reached(it->journey, stop_at(it, i)) : NULL;
        if (!place)
            it->visits[it->count++] = it->visits[i];
        else if (it->step_count && it->plan->response->stops)
            note_stop(it, place->name);
    }
    return it->count < before;
}

static void add_stop(struct itinerary *it, struct place *places, size_t count)
{
    for (uint32_t i = 0; i < it->count && it->is_tour; i++)
        if (g_str_equal(it->stops[i].places->name, places->name))
            return;
    it->stops[it->count] = (struct stop){places, count};
    it->visits[it->count] = (struct stop_visit){it->count, NO_POINT};
    it->count++;
}

static void list_stops(struct itinerary *it)
{
    const struct query *query = it->query;
    struct journey journey = query->journey;
    size_t count = it->is_tour ? journey.goal_count : query->request->n_via;
    it->stops = POOL_ARRAY(query->pool, struct stop, count + 1);
    it->visits = POOL_ARRAY(query->pool, struct stop_visit, count + 1);
    for (size_t i = 0; i < count; i++)
        add_stop(it, it->is_tour ? &journey.goals[i] : &query->via[i], 1);
    if (!it->is_tour)
        add_stop(it, journey.goals, journey.goal_count);
}

/* What the robot is to ask for next time. */
static void list_left(const struct itinerary *it)
{
    Enad__V1__PlanStepResponse *response = it->plan->response;
    char **names = POOL_ARRAY(it->query->pool, char *, it->count);
    for (uint32_t i = 0; i < it->count; i++)
        names[i] = stop_at(it, i).places->name;
    response->goals_left = response->via_left = names;
    response->n_goals_left = it->is_tour ? it->count : 0;
    response->n_via_left = it->is_tour || it->count == 0 ? 0 : it->count - 1;
}

/* For the leg to the visit of this index. */
static void name_leg(const struct itinerary *it, uint32_t index)
{
    Enad__V1__PlanStepResponse *response = it->plan->response;
    Enad__V1__NoRoute *no_route = response->no_route;
    if (!no_route || !it->query->request->n_via)
        return;
    uint32_t legs = (uint32_t)response->n_via_left + 1;
    no_route->leg = legs - it->count + index + 1;
    no_route->message =
        pool_printf(it->query->pool, "leg %u of %u: %s", no_route->leg, legs, no_route->message);
}

static bool knows_stops(const struct itinerary *it)
{
    for (uint32_t i = 0; i < it->count; i++) {
        struct journey journey = journey_to(it->journey, stop_at(it, i));
        if (journey_goal_nodes(journey, it->query->pool).count == 0) {
            it->plan->response->no_route = no_route_unknown_node(it->query, journey);
            name_leg(it, i);
            return false;
        }
    }
    return true;
}

/* The nodes at which the robot can make its next stop. */
static struct ids list_next_nodes(const struct itinerary *it)
{
    struct journey journey = journey_to(it->journey, stop_at(it, 0));
    if (it->is_tour) {
        journey.goals = POOL_ARRAY(it->query->pool, struct place, journey.goal_count = it->count);
        for (uint32_t i = 0; i < it->count; i++)
            journey.goals[i] = *stop_at(it, i).places;
    }
    return journey_goal_nodes(journey, it->query->pool);
}

static bool has_choices(const struct itinerary *it, struct origins origins)
{
    bool has_station = false;
    for (uint32_t i = 0; i + 1 < it->count; i++)
        has_station |= stop_at(it, i).places->nodes.count > 1;
    return has_station || origins.count > 1 || (it->is_tour && it->count > 1);
}

/* Numbers the stops that are left afresh: those of a tour by name, so that its ties do not depend
 * on the order in the request. */
static bool measure(struct itinerary *it, struct origins origins)
{
    struct stop *left = POOL_ARRAY(it->query->pool, struct stop, it->count);
    uint32_t *numbers = POOL_ZEROS(it->query->pool, uint32_t, it->count);
    for (uint32_t i = 0; i < it->count; i++) {
        for (uint32_t j = 0; j < it->count; j++)
            numbers[i] += it->is_tour
                              ? strcmp(stop_at(it, j).places->name, stop_at(it, i).places->name) < 0
                              : j < i;
        left[numbers[i]] = stop_at(it, i);
    }
    for (uint32_t i = 0; i < it->count; i++)
        it->visits[i].stop = numbers[i];
    it->stops = left;
    return stop_table_measure(&it->table, it->query, origins, it->stops, it->count);
}

/* A large tour is put in order only once, at the start. */
static void arrange(struct itinerary *it, uint32_t row, bool is_first)
{
    if (it->table.costs.point_count == 0 || it->count == 0)
        return;
    if (it->is_tour && (is_first || it->count <= MAX_EXACT_STOPS))
        choose_order(&it->table.costs, row, it->visits, it->count);
    else
        choose_points(&it->table.costs, row, it->visits, it->count);
}

static void move_to(struct itinerary *it, uint32_t node)
{
    it->journey.start = node;
    it->journey.start_name = node_name(it->query->memory, node);
    if (drop_reached(it))
        arrange(it, stop_table_row(&it->table, node), false);
}

/* A trial's way is chosen at other prices than the next stop, and so could lead in a circle. */
static struct journey next_journey(const struct itinerary *it)
{
    struct journey journey = journey_to(it->journey, stop_at(it, 0));
    if (it->count == 1 || it->visits[0].point == NO_POINT)
        return journey;
    journey.passing_stops = list_next_nodes(it);
    journey.no_trial = it->is_tour || journey.goals->nodes.count > 1;
    journey.goals = POOL_ARRAY(it->query->pool, struct place, 1);
    *journey.goals = place_of_node(it->query, it->table.nodes[it->visits[0].point]);
    return journey;
}

static bool is_next_stop(const struct itinerary *it, uint32_t node)
{
    for (uint32_t i = 0; i < (it->is_tour ? it->count : 1); i++)
        if (id_set_has(stop_at(it, i).places->nodes, node))
            return true;
    return false;
}

/* A robot that passes another stop on its way is done with that, and will ask again from there. */
static void end_at_first_stop(const struct itinerary *it, struct plan *leg)
{
    uint32_t steps = 1;
    while (steps < leg->route.count && !is_next_stop(it, leg->route.at[steps - 1]))
        steps++;
    if (steps >= leg->route.count)
        return;
    leg->route.count = leg->moves.count = steps;
    struct query delayed = *it->query;
    delayed.delays = leg->delays;
    struct network network = network_within(&delayed, &(struct barriers){0});
    struct forecast forecast = forecast_along(&network, leg->moves);
    leg->response->n_route = MIN(leg->response->n_route, steps);
    leg->response->expected_seconds = forecast.seconds;
    leg->response->expected_steps = forecast.steps;
    leg->time = route_time(&delayed, leg->moves, forecast.seconds);
}

static void finish_leg(struct itinerary *it, const struct plan *leg)
{
    it->step_count += leg->route.count;
    it->journey.is_later = true;
    it->journey.came_by = 0;
    move_to(it, leg->route.at[leg->route.count - 1]);
}

static bool plan_legs(struct itinerary *it)
{
    struct workspace without_cache = *it->query->workspace;
    struct query uncached = *it->query;
    without_cache.cache = NULL;
    uncached.workspace = &without_cache;
    while (it->count) {
        const struct query *query =
            it->step_count && it->visits[0].stop >= MAX_CACHED_STOPS ? &uncached : it->query;
        struct journey journey = next_journey(it);
        struct plan *leg = it->step_count ? plan_new(query->workspace, query->request) : it->plan;
        if (*query->workspace->cancelled || !advise(query, journey, leg) ||
            !add_other_routes(query, journey, leg))
            return false;
        end_at_first_stop(it, leg);
        if (leg != it->plan)
            plan_add_leg(it->plan, leg, query->pool);
        if (leg->response->no_route)
            break;
        if (leg == it->plan && it->count > 1)
            leg->decision->reason = pool_printf(query->pool, "on the way to '%s', %s",
                                                journey.goals->name, leg->decision->reason);
        finish_leg(it, leg);
    }
    name_leg(it, 0);
    return true;
}

/* Takes the robot to the origin that is best for the whole trip. */
static bool set_off(struct itinerary *it, struct origins origins)
{
    const struct query *query = it->query;
    if (has_choices(it, origins) && !measure(it, origins))
        return false;
    arrange(it, it->table.costs.point_count, true);
    uint32_t point = it->visits[0].point;
    const struct origin *origin = point == NO_POINT ? origins.at : it->table.origins[point];
    if (!origin->move) {
        move_to(it, origin->node);
        list_left(it);
        it->plan->response->start_node = starts_at_station(query) ? it->journey.start_name : "";
        return true;
    }
    list_left(it);
    /* The edge may end at another stop than the one that the robot was to head for. */
    struct place end = place_of_node(query, origin->node);
    bool stops = is_next_stop(it, origin->node);
    struct journey onward =
        stops ? journey_to(it->journey, (struct stop){&end, 1}) : next_journey(it);
    if (!origin_lead_in(query, origins, origin, onward, it->plan))
        return false;
    it->plan->response->start_node = it->plan->response->route[0]->node;
    finish_leg(it, it->plan);
    it->journey.came_by = stops ? 0 : origin->move;
    return true;
}

static bool check_station_start(const struct query *query)
{
    const char *fault = !is_cost_rule(query->rule)            ? "needs the guided rule"
                        : query->request->n_available_actions ? "cannot go with available_actions"
                        : query->request->on_edge             ? "cannot go with on_edge"
                                                              : NULL;
    return !fault || !starts_at_station(query) ||
           FAIL(query->workspace->error, INVALID_ARGUMENT, "'%s' is a station, which as a start %s",
                query->journey.start_name, fault);
}

bool plan_itinerary(const struct query *query, struct plan *plan)
{
    if (workspace_is_on_loop(query->workspace) || !check_station_start(query))
        return false;
    struct itinerary it = {query, plan, query->request->visit_all, .journey = query->journey};
    list_stops(&it);
    if (it.is_tour || query->request->n_via)
        plan->response->stops = POOL_ARRAY(query->pool, Enad__V1__Stop *, it.count);
    if (!query->request->on_edge)
        drop_reached(&it);
    list_left(&it);
    struct origins origins = {0};
    if (it.count)
        travel_head_for(query, list_next_nodes(&it));
    if (it.count && !origins_find(query, list_next_nodes(&it), &origins, plan))
        return false;
    name_leg(&it, 0);
    if (origins.count && knows_stops(&it) && !(set_off(&it, origins) && plan_legs(&it)))
        return false;
    if (plan->response->no_route) {
        plan_withdraw_move(plan);
        plan->response->n_route = plan->response->n_stops = 0;
    } else if (it.step_count == 0) {
        plan_arrive(plan);
    }
    return true;
}
