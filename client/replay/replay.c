#include "client/replay/replay.h"

#include <math.h>

#include "client/import/import.h"
#include "client/replay/clock.h"
#include "client/replay/history.h"
#include "client/replay/judge.h"

/* Every trip costs an imprint, and each router a search that may cover the whole site. */
enum {
    TRIPS_TIMES_EDGES = 20000000,
    FEWEST_TRIPS = 100,
    MOST_TRIPS = 5000,
};

typedef struct {
    Replay *replay;
    const ReplayOptions *options;
    History *history;
    const Judge *judge;
    /* May be NULL. */
    Enad__V1__Vehicle *vehicle;
} Comparison;

void replay_init(Replay *replay)
{
    *replay = (Replay){
        .episodes = g_ptr_array_new(),
        .pages = response_list_new(),
        .trips = trips_new(),
    };
    scores_init(&replay->scores);
    arrivals_init(&replay->arrivals);
    disagreements_init(&replay->disagreements);
}

void replay_clear(Replay *replay)
{
    disagreements_clear(&replay->disagreements);
    g_ptr_array_unref(replay->trips);
    g_ptr_array_unref(replay->episodes);
    g_ptr_array_unref(replay->pages);
    scores_clear(&replay->scores);
    arrivals_clear(&replay->arrivals);
}

static Enad__V1__Context context_of(const Comparison *comparison, const Trip *trip)
{
    Enad__V1__Context context = ENAD__V1__CONTEXT__INIT;
    context.prefer = trip->episode->tags;
    context.n_prefer = comparison->options->prefer_tags ? trip->episode->n_tags : 0;
    return context;
}

static Response *ask_enad(const Comparison *comparison, const Trip *trip, const char *from,
                          GError **error)
{
    Enad__V1__Context context = context_of(comparison, trip);
    char *goal = (char *)trip_goal(trip);
    Enad__V1__PlanStepRequest request = ENAD__V1__PLAN_STEP_REQUEST__INIT;
    request.node = (char *)from;
    request.goals = &goal;
    request.n_goals = 1;
    request.context = &context;
    request.vehicle = comparison->vehicle;
    request.want_route = true;
    request.max_episode_ids = 1;
    request.depart_us = trip->depart_us;
    request.dry_run = true;
    /* A trial pays by what it finds out, and here no robot follows the advice. */
    request.no_trial = true;
    return call_daemon(comparison->history->client, REQUEST(PLAN_STEP, plan_step, &request), error);
}

static Plan plan_of_answer(const Trip *trip, const Enad__V1__PlanStepResponse *answer)
{
    Plan plan = {g_ptr_array_new(), answer->no_route ? 0 : answer->expected_seconds};
    route_add(plan.nodes, trip_start(trip));
    for (size_t i = 0; i < answer->n_route; i++)
        route_add(plan.nodes, answer->route[i]->next_node);
    if (plan.nodes->pdata[plan.nodes->len - 1] != trip_goal(trip))
        plan_clear(&plan);
    return plan;
}

/* A new one is explained at once, since enad's memory moves on. */
static bool note_disagreement(const Comparison *comparison, const Contest *contest, GError **error)
{
    Disagreement *disagreement = disagreements_add(&comparison->replay->disagreements, contest);
    if (!disagreement || disagreement->explanation)
        return true;
    const char *fork = contest->trip->nodes->pdata[disagreement_fork(disagreement)];
    disagreement->explanation = ask_enad(comparison, contest->trip, fork, error);
    return disagreement->explanation != NULL;
}

static bool compare_trip(const Comparison *comparison, const Trip *trip, GError **error)
{
    g_autoptr(Response) reply = ask_enad(comparison, trip, trip_start(trip), error);
    if (!reply)
        return false;
    const Roads *roads = comparison->history->roads;
    Contest contest = {
        .trip = trip,
        .driven_judged_seconds = judge_route(comparison->judge, trip->nodes, trip->depart_us),
        .predicts_time = roads_are_timed(roads),
    };
    for (Router i = 0; i < ROUTER_COUNT; i++) {
        contest.plans[i] = i == ROUTER_ENAD ? plan_of_answer(trip, reply->plan_step)
                                            : baseline_plan(roads, i, trip);
        contest.judged_seconds[i] =
            judge_route(comparison->judge, contest.plans[i].nodes, trip->depart_us);
    }
    scores_add(&comparison->replay->scores, &contest);
    bool noted = note_disagreement(comparison, &contest, error);
    for (int i = 0; i < ROUTER_COUNT; i++)
        plan_clear(&contest.plans[i]);
    return noted;
}

static bool time_driven_route(const Comparison *comparison, const Trip *trip, GError **error)
{
    Enad__V1__Context context = context_of(comparison, trip);
    Enad__V1__EstimateRouteRequest request = ENAD__V1__ESTIMATE_ROUTE_REQUEST__INIT;
    request.nodes = (char **)trip->nodes->pdata;
    request.n_nodes = trip->nodes->len;
    request.context = &context;
    request.vehicle = comparison->vehicle;
    request.depart_us = trip->depart_us;
    if (request.n_nodes > MAX_LIST_ENTRIES)
        return true;
    g_autoptr(Response) reply = call_daemon(
        comparison->history->client, REQUEST(ESTIMATE_ROUTE, estimate_route, &request), error);
    if (reply)
        arrivals_add(&comparison->replay->arrivals, comparison->history->roads, trip,
                     reply->estimate_route);
    return reply != NULL;
}

static bool compare_trips(const Comparison *comparison, const Log *log, GError **error)
{
    const GPtrArray *trips = comparison->replay->trips;
    for (unsigned i = 0; i < trips->len; i++) {
        const Trip *trip = trips->pdata[i];
        if (!history_advance(comparison->history, trip->depart_us, i == 0 ? log : NULL, error) ||
            !compare_trip(comparison, trip, error) || !time_driven_route(comparison, trip, error))
            return false;
        log_progress(log, "planning", i + 1, trips->len);
    }
    disagreements_keep_largest(&comparison->replay->disagreements,
                               comparison->options->max_disagreements);
    return true;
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
    replay->later_trips = replay->trips->len;
    return replay->trips->len > 0 ||
           FAIL(error, INVALID_ARGUMENT, "the later part has no move from one node to another");
}

static unsigned affordable_trips(const Roads *roads)
{
    unsigned trips = TRIPS_TIMES_EDGES / g_hash_table_size(roads->roads);
    return CLAMP(trips, FEWEST_TRIPS, MOST_TRIPS);
}

/* A zone that has no IANA name, as `local` may not, is given by its offset when the log begins. */
static bool give_time_zone(EnadClient *client, GTimeZone *zone, const Episode *first,
                           GError **error)
{
    if (set_time_zone(client, g_time_zone_get_identifier(zone), NULL))
        return true;
    int minutes = zone_offset_seconds(zone, first->start_time_us) / 60;
    g_autofree char *offset = g_strdup_printf("%c%02d:%02d", minutes < 0 ? '-' : '+',
                                              abs(minutes) / 60, abs(minutes) % 60);
    return set_time_zone(client, offset, error);
}

bool replay_run(Replay *replay, const Log *log, const ReplayOptions *options, GError **error)
{
    g_auto(PrivateDaemon) daemon = {0};
    if (!split(replay, options->learn_share, error) ||
        !start_with_map(&daemon, options->map, error) ||
        !give_time_zone(daemon.client, log->dates.zone, replay->episodes->pdata[0], error))
        return false;
    g_autoptr(Roads) roads =
        roads_new(replay->episodes, options->map,
                  options->vehicle_type ? options->vehicle_type : "", log->dates.zone);
    sample_trips(replay->trips, options->max_trips ? options->max_trips : affordable_trips(roads));
    g_autoptr(Judge) judge = judge_new(roads, replay->episodes);
    g_autoptr(History) history = history_new(replay->episodes, daemon.client, roads);
    Enad__V1__Vehicle vehicle = ENAD__V1__VEHICLE__INIT;
    vehicle.type = options->vehicle_type;
    return compare_trips(
        &(Comparison){replay, options, history, judge, vehicle.type ? &vehicle : NULL}, log, error);
}

static bool fetch_episodes(Replay *replay, EnadClient *client, GError **error)
{
    Enad__V1__ListEpisodesRequest query = ENAD__V1__LIST_EPISODES_REQUEST__INIT;
    query.page_size = MAX_PAGE_SIZE;
    do {
        Response *page = call_daemon(client, REQUEST(LIST_EPISODES, list_episodes, &query), error);
        if (!page)
            return false;
        g_ptr_array_add(replay->pages, page);
        for (size_t i = 0; i < page->list_episodes->n_episodes; i++)
            g_ptr_array_add(replay->episodes, page->list_episodes->episodes[i]);
        query.page_token = page->list_episodes->next_page_token;
    } while (*query.page_token);
    return true;
}

bool replay_read(Replay *replay, Log *log, const ReplayOptions *options, GError **error)
{
    g_auto(PrivateDaemon) daemon = {0};
    if (!start_with_map(&daemon, options->map, error))
        return false;
    g_auto(Import) import;
    size_t added = 0;
    int64_t began_us = g_get_real_time();
    if (!import_prepare(&import, log, daemon.client, error) ||
        !spool_send(import.spool, daemon.client, log, &added, error) ||
        !fetch_episodes(replay, daemon.client, error))
        return false;
    put_runs_in_order(replay->episodes, began_us, g_get_real_time());
    return true;
}
