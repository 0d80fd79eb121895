#include "daemon/plan/trips/travel.h"

#include "daemon/plan/trips/keeping.h"
#include "daemon/plan/trips/queue_list.h"

enum {
    MAX_TRIP_STEPS = 10000,
    /* A longer tour must not hold up the other robots. */
    MAX_LEGS_IN_TURN = 8,
};

/* Thirty years, so that no date overflows. */
static const double MAX_TRIP_SECONDS = 1e9;

void travel_begin(struct travel *travel, struct query *query, Enad__V1__PlanStepResponse *response)
{
    int64_t depart_us = query->request->depart_us;
    *travel = (struct travel){query, response,
                              .depart_us = depart_us ? depart_us : query->workspace->now_us};
    query->travel = minds_trips(query) ? travel : NULL;
}

static bool changes_trip(const struct travel *travel)
{
    return *travel->query->request->robot && !travel->query->request->dry_run;
}

static void end_turn(struct travel *travel)
{
    if (travel->has_turn)
        trips_end_turn(travel->query->workspace->trips);
    travel->has_turn = false;
}

void travel_end(struct travel *travel, bool is_finished)
{
    struct trips *trips = travel->query->workspace->trips;
    struct trip *trip = travel->trip;
    /* A robot that is held up on its way has still been where it has. */
    if (trip && travel->response->no_route) {
        g_array_set_size(trip->steps, 0);
        trip->stop = travel->old_trip ? travel->old_trip->stop : NOWHERE;
    }
    if (is_finished && changes_trip(travel)) {
        if (trip && (trip->steps->len || travel->old_trip))
            trips_keep(trips, trip);
        else
            trips_end(trips, travel->query->request->robot);
    }
    end_turn(travel);
    g_clear_pointer(&travel->trip, trip_unref);
    g_clear_pointer(&travel->old_trip, trip_unref);
}

void travel_head_for(const struct query *query, struct ids stops)
{
    struct travel *travel = query->travel;
    if (!travel || !*query->request->robot || travel->stops.count)
        return;
    travel->stops = stops;
    travel->old_trip =
        trips_find(query->workspace->trips, query->request->robot, travel->depart_us);
    if (!travel->old_trip)
        return;
    if (!id_set_has(stops, canonical_node(query->memory->topology, travel->old_trip->stop)))
        g_clear_pointer(&travel->old_trip, trip_unref);
}

double travel_weigh_start(const struct query *query, uint32_t move, uint32_t stop, double cost)
{
    const struct trip *trip = query->travel ? query->travel->old_trip : NULL;
    const struct topology *topology = query->memory->topology;
    bool is_change = trip && ((stop != NOWHERE && stop != canonical_node(topology, trip->stop)) ||
                              (move && topology->moves[move].to == query->journey.start));
    return is_change ? cost + keeping_margin(trip, query, cost, true) : cost;
}

/* Carries on the robot's trip from the node, or begins one. `move` is the one that it is in the
 * middle of, or 0. */
static void recall_trip(struct travel *travel, const struct leg *leg, uint32_t node, uint32_t move)
{
    const struct query *query = leg->query;
    const struct topology *topology = query->memory->topology;
    travel_head_for(query, leg->goals);
    struct trip *trip = travel->trip =
        travel->old_trip
            ? trip_copy(travel->old_trip)
            : trip_new(query->request->robot, node_name(query->memory, node), travel->depart_us);
    bool is_polling = trip_visit(trip, topology, node);
    uint32_t advised = trip->steps->len ? trip_step_move(topology, trip_step_at(trip, 0)) : 0;
    travel->begun_action = is_polling ? topology->moves[advised].action : 0;
    travel->old_route = keeping_find_route(trip, move, leg);
    g_array_set_size(trip->steps, 0);
    trip->stop = NOWHERE;
    trip->asked_us = trip->due_us = travel->depart_us;
    trip->entered_us = is_polling ? MIN(trip->entered_us, trip->asked_us) : trip->asked_us;
}

static bool add_delays(struct leg *leg, struct query *delayed, const GArray *delays)
{
    if (delays->len == 0)
        return true;
    *delayed = *leg->query;
    delays_add(&delayed->delays, (const struct delay *)delays->data, delays->len, delayed->pool);
    leg->query = delayed;
    return leg_with_delays(leg, delayed->delays, leg);
}

static struct ids list_moves(const GArray *steps, struct pool *pool)
{
    uint32_t *moves = POOL_ARRAY(pool, uint32_t, steps->len);
    for (uint32_t i = 0; i < steps->len; i++)
        moves[i] = option_at(steps, i)->move;
    return (struct ids){moves, steps->len};
}

static bool has_queues(const struct query *query, struct ids moves)
{
    FOR_EACH_ID (move, moves)
        if (seconds_per_robot(&query->costs.knowledge,
                              query->memory->topology->moves[move].action) > 0)
            return true;
    return false;
}

static void read_traffic(struct travel *travel)
{
    const struct query *query = travel->query;
    travel->has_turn = changes_trip(travel);
    if (travel->has_turn)
        trips_take_turn(query->workspace->trips);
    g_autoptr(GPtrArray) trips = trips_list(query->workspace->trips, travel->depart_us);
    travel->traffic =
        traffic_new(trips, travel->trip, travel->depart_us, query->memory->topology, query->pool);
}

/* The trips matter only if one of the two routes that the robot may take has queues at all. */
static bool find_queues(struct travel *travel, const struct leg *leg, const struct ids *available,
                        GArray *delays)
{
    const struct query *query = leg->query;
    const struct policy *policy = &leg->policy;
    g_autoptr(GArray) options = options_new();
    g_autoptr(GArray) steps = options_new();
    const struct option *first = policy_choose(policy, leg->journey.start, available, options);
    if (first)
        policy_follow(policy, first, steps);
    travel->unqueued_route = list_moves(steps, query->pool);
    if (!first ||
        !(has_queues(query, travel->unqueued_route) || has_queues(query, travel->old_route)))
        return true;
    if (workspace_is_on_loop(query->workspace))
        return false;
    if (!travel->traffic.firsts)
        read_traffic(travel);
    struct waits waits = {&travel->traffic, &query->costs.knowledge, .start = travel->seconds};
    if (travel->trip && travel->trip->steps->len == 0) {
        waits.begun_action = travel->begun_action;
        waits.begun = seconds_from(travel->depart_us, travel->trip->entered_us);
    }
    waits_find(&waits, policy, first->cost, travel->unqueued_route, travel->old_route, delays);
    return true;
}

/* The move that was advised at the robot's last node, if that has brought it here; or 0. */
static uint32_t find_move_here(const struct trip *trip, const struct leg *leg)
{
    const struct topology *topology = leg->query->memory->topology;
    uint32_t move =
        trip->visits->len > 1 ? present_move(topology, trip_last_visit(trip)[-1].move) : 0;
    return topology->moves[move].to == leg->journey.start ? move : 0;
}

bool travel_delay_leg(struct leg *leg, const struct ids *available, struct query *delayed)
{
    struct travel *travel = leg->query->travel;
    bool is_named = *leg->query->request->robot;
    if (!travel || !(is_named || leg->query->costs.knowledge.counts_trips))
        return true;
    travel->leg = leg;
    g_autoptr(GArray) delays = g_array_new(false, false, sizeof(struct delay));
    if (is_named && !travel->trip) {
        recall_trip(travel, leg, leg->journey.start, 0);
        leg->journey.came_by = find_move_here(travel->trip, leg);
    }
    if (is_named && travel->legs == 0)
        keeping_price_circles(travel->trip, leg->query, delays, travel->response);
    if (!add_delays(leg, delayed, delays))
        return false;
    return !leg->query->costs.knowledge.counts_trips ||
           (find_queues(travel, leg, available, g_array_set_size(delays, 0)) &&
            add_delays(leg, delayed, delays));
}

bool travel_has_route(const struct query *query)
{
    return query->travel && query->travel->old_trip;
}

const struct option *travel_keep_route(const struct leg *leg, GArray *options, GArray *steps)
{
    struct travel *travel = leg->query->travel;
    if (!travel || travel->old_route.count == 0)
        return NULL;
    const struct option *kept =
        keeping_choose(travel->trip, leg, travel->old_route, options, steps);
    travel->response->trial = kept && travel->trip->trial_price > 0;
    return kept;
}

static int64_t date_after(const struct travel *travel, double seconds)
{
    return travel->depart_us + (int64_t)(MIN(seconds, MAX_TRIP_SECONDS) * G_USEC_PER_SEC);
}

static void begin_route(struct travel *travel, uint32_t move)
{
    const struct query *query = travel->query;
    struct trip *trip = travel->trip;
    uint32_t action = query->memory->topology->moves[move].action;
    const struct quote *quote = quote_of(query->costs.prices, action);
    struct visit *visit = trip_last_visit(trip);
    visit->move = move;
    visit->price = quote->price;
    if (action != travel->begun_action)
        trip->entered_us = travel->depart_us;
    /* A robot that polls is taken to be on its way, but at most half-way: it may be standing. */
    if (!query->request->on_edge)
        travel->head_start =
            MIN(seconds_from(trip->entered_us, travel->depart_us), quote->seconds / 2);
}

static void add_step(struct travel *travel, uint32_t move, double seconds)
{
    struct trip *trip = travel->trip;
    travel->seconds += seconds;
    if (!trip)
        return;
    if (trip->steps->len == 0)
        begin_route(travel, move);
    trip->goal = travel->query->memory->topology->moves[move].to;
    trip->due_us = date_after(travel, travel->seconds - travel->head_start);
    if (trip->stop == NOWHERE && id_set_has(travel->stops, trip->goal))
        trip->stop = trip->goal;
    if (trip->steps->len < MAX_TRIP_STEPS)
        g_array_append_vals(trip->steps, &(struct trip_step){move, trip->goal, trip->due_us}, 1);
}

void travel_lead_in(const struct leg *leg, uint32_t move, double seconds)
{
    struct travel *travel = leg->query->travel;
    if (*leg->query->request->robot)
        recall_trip(travel, leg, move_origin(leg->query->memory->topology, move), move);
    add_step(travel, move, seconds);
}

/* Lets the next robot plan while this plan is still being worded. */
static void pass_turn(struct travel *travel)
{
    struct trip *copy = trip_copy(travel->trip);
    trips_keep(travel->query->workspace->trips, copy);
    travel->trip->serial = copy->serial;
    trip_unref(copy);
    end_turn(travel);
}

void travel_follow(const struct query *query, const GArray *steps, bool is_new_trial)
{
    struct travel *travel = query->travel;
    if (!travel || !travel->leg)
        return;
    struct ids route = list_moves(steps, query->pool);
    queue_list_extend(query, route, travel->unqueued_route, travel->response);
    if (travel->trip && travel->legs == 0 && is_new_trial)
        travel->trip->trial_price = keeping_excess(&travel->leg->policy, route);
    FOR_EACH_OPTION (step, steps) {
        add_step(travel, step->move, query_quote(query, step->action).seconds);
        if (id_set_has(travel->leg->journey.passing_stops, step->next))
            break;
    }
    travel->legs++;
    travel->old_route.count = 0;
    bool has_stops = query->request->n_via || query->request->visit_all;
    if (travel->trip && travel->has_turn && (!has_stops || travel->legs >= MAX_LEGS_IN_TURN))
        pass_turn(travel);
}
