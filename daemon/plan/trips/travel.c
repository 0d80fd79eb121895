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

/* A robot on an edge stays on the trip that took it there, since its legs begin only at the end. */
static bool changes_trip(const struct travel *travel)
{
    const Enad__V1__PlanStepRequest *request = travel->query->request;
    return *request->robot && !request->dry_run && !request->on_edge;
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
    if (trip && travel->response->no_route)
        g_array_set_size(trip->steps, 0);
    if (is_finished && changes_trip(travel)) {
        if (trip && (trip->steps->len || trip->serial))
            trips_keep(trips, trip);
        else
            trips_end(trips, travel->query->request->robot);
    }
    end_turn(travel);
    g_clear_pointer(&travel->trip, trip_unref);
}

/* Carries on the robot's trip if that leads where this leg does, and otherwise begins one. */
static void recall_trip(struct travel *travel, const struct leg *leg)
{
    const struct query *query = leg->query;
    const struct topology *topology = query->memory->topology;
    const char *robot = query->request->robot;
    struct trip *old = trips_find(query->workspace->trips, robot, travel->depart_us);
    bool turns_back = query->request->on_edge && leg->journey.start == query->journey.start;
    struct trip *trip = travel->trip =
        old && !turns_back && id_set_has(leg->goals, canonical_node(topology, old->stop))
            ? trip_copy(old)
            : trip_new(robot, node_name(query->memory, leg->journey.start), travel->depart_us);
    g_clear_pointer(&old, trip_unref);
    travel->is_polling = trip_visit(trip, topology, leg->journey.start);
    travel->old_route = keeping_find_route(trip, leg);
    trip->asked_us = trip->due_us = travel->depart_us;
    trip->entered_us = travel->is_polling ? MIN(trip->entered_us, trip->asked_us) : trip->asked_us;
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

/* The action that a polling robot was last advised, and so is taken to be on; or 0. */
static uint32_t find_begun_action(const struct travel *travel)
{
    return travel->is_polling && travel->old_route.count
               ? travel->query->memory->topology->moves[travel->old_route.at[0]].action
               : 0;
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
    struct waits waits = {&travel->traffic, &query->costs.knowledge, travel->seconds,
                          .begun_action = find_begun_action(travel)};
    waits.begun =
        waits.begun_action ? seconds_from(travel->depart_us, travel->trip->entered_us) : 0;
    waits_find(&waits, policy, first->cost, travel->unqueued_route, travel->old_route, delays);
    return true;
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
        recall_trip(travel, leg);
        keeping_price_circles(travel->trip, leg->query, delays, travel->response);
    }
    if (!add_delays(leg, delayed, delays))
        return false;
    return !leg->query->costs.knowledge.counts_trips ||
           (find_queues(travel, leg, available, g_array_set_size(delays, 0)) &&
            add_delays(leg, delayed, delays));
}

bool travel_has_route(const struct query *query)
{
    return query->travel && query->travel->trip && query->travel->trip->serial;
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

/* Returns how much of the first step's time is over. A robot that polls is taken to be on its way,
 * but never further than half-way, since it may as well be standing. */
static double begin_route(struct travel *travel, const struct query *query, const GArray *steps)
{
    struct trip *trip = travel->trip;
    const struct option *first = option_at(steps, 0);
    struct visit *visit = &g_array_index(trip->visits, struct visit, trip->visits->len - 1);
    visit->move = first->move;
    visit->price = quote_of(query->costs.prices, first->action)->price;
    if (first->action != find_begun_action(travel))
        trip->entered_us = travel->depart_us;
    trip->stop = option_at(steps, steps->len - 1)->next;
    g_array_set_size(trip->steps, 0);
    return MIN(seconds_from(trip->entered_us, travel->depart_us),
               quote_of(query->costs.prices, first->action)->seconds / 2);
}

static void extend_trip(struct travel *travel, const struct query *query, const GArray *steps)
{
    struct trip *trip = travel->trip;
    double seconds = travel->legs ? travel->seconds : -begin_route(travel, query, steps);
    uint32_t known = trip->steps->len;
    g_array_set_size(trip->steps, MIN(known + steps->len, MAX_TRIP_STEPS));
    FOR_EACH_OPTION (step, steps) {
        seconds += query_quote(query, step->action).seconds;
        if (known < trip->steps->len)
            g_array_index(trip->steps, struct trip_step, known++) =
                (struct trip_step){step->move, step->next, date_after(travel, seconds)};
        trip->goal = step->next;
    }
    trip->due_us = date_after(travel, seconds);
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
    if (travel->trip)
        extend_trip(travel, query, steps);
    if (travel->trip && travel->legs == 0 && is_new_trial)
        travel->trip->trial_price = keeping_excess(&travel->leg->policy, route);
    FOR_EACH_OPTION (step, steps)
        travel->seconds += query_quote(query, step->action).seconds;
    travel->legs++;
    travel->old_route.count = 0;
    bool has_stops = query->request->n_via || query->request->visit_all;
    if (travel->has_turn && (!has_stops || travel->legs >= MAX_LEGS_IN_TURN))
        pass_turn(travel);
}
