#include "client/replay/replay.h"

#include <math.h>
#include <string.h>

#include "client/replay/history.h"

typedef struct {
    Replay *replay;
    const ReplayOptions *options;
    EnadClient *client;
    /* The entry of ROUTER_ENAD is not used. */
    Baseline baselines[ROUTER_COUNT];
    /* By the bytes of the driven route, and of enad's. */
    GHashTable *disagreements;
} Comparison;

static void plan_clear(Plan *plan)
{
    g_clear_pointer(&plan->nodes, g_ptr_array_unref);
}

static void disagreement_free(void *data)
{
    Disagreement *disagreement = data;
    plan_clear(&disagreement->plan);
    enad_response_free(disagreement->explanation);
    g_free(disagreement);
}

void replay_init(Replay *replay)
{
    *replay = (Replay){
        .episodes = g_ptr_array_new(),
        .pages = response_list_new(),
        .trips = trips_new(),
        .disagreements = g_ptr_array_new_with_free_func(disagreement_free),
    };
    scores_init(&replay->scores);
}

void replay_clear(Replay *replay)
{
    g_ptr_array_unref(replay->disagreements);
    g_ptr_array_unref(replay->trips);
    g_ptr_array_unref(replay->episodes);
    g_ptr_array_unref(replay->pages);
    scores_clear(&replay->scores);
}

static Response *ask_enad(const Comparison *comparison, const Trip *trip, const char *from,
                          GError **error)
{
    Enad__V1__Context context = ENAD__V1__CONTEXT__INIT;
    context.prefer = trip->episode->tags;
    context.n_prefer = comparison->options->prefer_tags ? trip->episode->n_tags : 0;
    Enad__V1__Vehicle vehicle = ENAD__V1__VEHICLE__INIT;
    vehicle.type = comparison->options->vehicle_type;
    char *goal = (char *)trip_goal(trip);
    Enad__V1__PlanStepRequest request = ENAD__V1__PLAN_STEP_REQUEST__INIT;
    request.node = (char *)from;
    request.goals = &goal;
    request.n_goals = 1;
    request.context = &context;
    request.vehicle = vehicle.type ? &vehicle : NULL;
    request.want_route = true;
    request.max_episode_ids = 1;
    return call_daemon(comparison->client, REQUEST(PLAN_STEP, plan_step, &request), error);
}

static Plan plan_of_answer(const Trip *trip, const Enad__V1__PlanStepResponse *answer)
{
    Plan plan = {g_ptr_array_new(), answer->expected_seconds};
    route_add(plan.nodes, trip_start(trip));
    for (size_t i = 0; i < answer->n_route; i++)
        route_add(plan.nodes, answer->route[i]->next_node);
    if (plan.nodes->pdata[plan.nodes->len - 1] != trip_goal(trip))
        plan_clear(&plan);
    return plan;
}

static void append_route(GByteArray *bytes, const GPtrArray *route)
{
    if (route)
        g_byte_array_append(bytes, (const uint8_t *)route->pdata, route->len * sizeof(char *));
}

static void note_disagreement(Comparison *comparison, const Trip *trip, const Plan *plans)
{
    GByteArray *routes = g_byte_array_new();
    append_route(routes, trip->nodes);
    append_route(routes, plans[ROUTER_ENAD].nodes);
    g_autoptr(GBytes) key = g_byte_array_free_to_bytes(routes);
    Disagreement *disagreement = g_hash_table_lookup(comparison->disagreements, key);
    if (!disagreement) {
        disagreement = g_new(Disagreement, 1);
        *disagreement = (Disagreement){.example = trip, .plan = plans[ROUTER_ENAD]};
        if (disagreement->plan.nodes)
            g_ptr_array_ref(disagreement->plan.nodes);
        for (int i = 0; i < ROUTER_COUNT; i++)
            disagreement->agrees[i] = plans[i].nodes && same_route(plans[i].nodes, trip->nodes);
        g_hash_table_insert(comparison->disagreements, g_bytes_ref(key), disagreement);
        g_ptr_array_add(comparison->replay->disagreements, disagreement);
    }
    disagreement->trips++;
    disagreement->timed_trips += trip->seconds >= 0;
    disagreement->driven_seconds_sum += fmax(trip->seconds, 0);
}

static bool compare_trip(Comparison *comparison, const Trip *trip, GError **error)
{
    g_autoptr(Response) reply = ask_enad(comparison, trip, trip_start(trip), error);
    if (!reply)
        return false;
    Plan plans[ROUTER_COUNT] = {[ROUTER_ENAD] = plan_of_answer(trip, reply->plan_step)};
    for (int i = ROUTER_SHORTEST; i < ROUTER_COUNT; i++)
        plans[i] = baseline_plan(&comparison->baselines[i], trip_start(trip), trip_goal(trip));
    scores_add(&comparison->replay->scores, trip, plans, comparison->replay->predicts_time);
    if (!plans[ROUTER_ENAD].nodes || !same_route(plans[ROUTER_ENAD].nodes, trip->nodes))
        note_disagreement(comparison, trip, plans);
    for (int i = 0; i < ROUTER_COUNT; i++)
        plan_clear(&plans[i]);
    return true;
}

/* Seconds at stake over all its trips, where no route counts as 0 seconds. */
static double seconds_at_stake(const Disagreement *disagreement)
{
    return fabs(disagreement->driven_seconds_sum -
                (double)disagreement->timed_trips * disagreement->plan.seconds);
}

static size_t steps_at_stake(const Disagreement *disagreement)
{
    const GPtrArray *driven = disagreement->example->nodes;
    const GPtrArray *planned = disagreement->plan.nodes;
    return disagreement->trips * (driven->len - (planned ? shared_start(driven, planned) : 1));
}

static int compare_stakes(const void *one, const void *other)
{
    const Disagreement *left = *(Disagreement *const *)one;
    const Disagreement *right = *(Disagreement *const *)other;
    double lead = seconds_at_stake(left) - seconds_at_stake(right);
    if (lead == 0)
        lead = (double)steps_at_stake(left) - (double)steps_at_stake(right);
    return COMPARE(0, lead);
}

static bool explain(const Comparison *comparison, Disagreement *disagreement, GError **error)
{
    const Trip *trip = disagreement->example;
    const GPtrArray *planned = disagreement->plan.nodes;
    const char *fork = trip->nodes->pdata[planned ? shared_start(trip->nodes, planned) - 1 : 0];
    g_autoptr(Response) reply = ask_enad(comparison, trip, fork, error);
    if (!reply)
        return false;
    Enad__V1__ExplainRequest query = ENAD__V1__EXPLAIN_REQUEST__INIT;
    query.decision_id = reply->plan_step->decision_id;
    query.page_size = 1;
    disagreement->explanation =
        call_daemon(comparison->client, REQUEST(EXPLAIN, explain, &query), error);
    return disagreement->explanation != NULL;
}

static bool compare_trips(Comparison *comparison, const Log *log, GError **error)
{
    const GPtrArray *trips = comparison->replay->trips;
    for (unsigned i = 0; i < trips->len; i++) {
        if (!compare_trip(comparison, trips->pdata[i], error))
            return false;
        log_progress(log, "planning", i + 1, trips->len);
    }
    GPtrArray *largest = comparison->replay->disagreements;
    g_ptr_array_sort(largest, compare_stakes);
    g_ptr_array_set_size(largest, (int)MIN(largest->len, comparison->options->max_disagreements));
    for (unsigned i = 0; i < largest->len; i++)
        if (!explain(comparison, largest->pdata[i], error))
            return false;
    return true;
}

static int compare_goals(const void *one, const void *other)
{
    return strcmp(trip_goal(*(Trip *const *)one), trip_goal(*(Trip *const *)other));
}

static bool split(Replay *replay, double learn_share, GError **error)
{
    unsigned count = replay->episodes->len;
    if (count < 2)
        return FAIL(
            error, INVALID_ARGUMENT,
            "a replay needs at least 2 runs, and this log has %u; a smaller --gap makes more",
            count);
    replay->learnt_episodes = CLAMP((size_t)lround(learn_share * count), 1, count - 1);
    for (size_t i = replay->learnt_episodes; i < count; i++)
        add_trips(replay->trips, replay->episodes->pdata[i]);
    /* Every router then searches once for each goal. */
    g_ptr_array_sort(replay->trips, compare_goals);
    return replay->trips->len > 0 ||
           FAIL(error, INVALID_ARGUMENT, "the later part has no move from one node to another");
}

bool replay_run(Replay *replay, const Log *log, const ReplayOptions *options, GError **error)
{
    g_auto(PrivateDaemon) daemon = {0};
    if (!split(replay, options->learn_share, error) ||
        !start_learner(&daemon, replay, log, options, error))
        return false;
    g_autoptr(Roads) roads =
        roads_learn((Episode *const *)replay->episodes->pdata, replay->learnt_episodes,
                    options->map, options->vehicle_type ? options->vehicle_type : "");
    replay->predicts_time = roads->seconds_per_length > 0;
    g_autoptr(GHashTable) disagreements =
        g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL);
    Comparison comparison = {replay, options, daemon.client, .disagreements = disagreements};
    for (int i = 0; i < ROUTER_COUNT; i++)
        comparison.baselines[i] = (Baseline){.roads = roads, .router = (Router)i};
    bool compared = compare_trips(&comparison, log, error);
    for (int i = 0; i < ROUTER_COUNT; i++)
        baseline_clear(&comparison.baselines[i]);
    return compared;
}
