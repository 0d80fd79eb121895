#include "daemon/report/backtest.h"

#include "daemon/memory/shortlist.h"
#include "daemon/plan/leg.h"
#include "daemon/plan/side_workspace.h"
#include "daemon/report/past_trips.h"
#include "daemon/report/tally.h"

enum {
    /* The newest episodes are judged: at most so many, and at most one in so many. */
    MAX_EPISODES = 200,
    JUDGED_SHARE = 4,
    /* Times are learnt from about so many steps before them. */
    MAX_LEARNT_STEPS = 300000,
    /* Learning from further episodes, and pricing another minute, take a time that goes by the
     * number of actions. So a large site does either less often. */
    RELEARNT_ACTIONS = 60000,
    REPRICED_ACTIONS = 1000000,
    MIN_MINUTES = 10,
    /* Errors are kept in these parts of the time taken. */
    ERROR_UNIT = 10000,
};

struct backtest {
    struct side_workspace side;
    /* The episodes that are known so far. */
    struct selection known;
    struct trip_cutter cutter;
    GArray *errors;
    Enad__V1__ArrivalCheck *check;
};

/* The moves that took the robot on. False unless it arrived, by a way that enad knew. */
static bool find_route(const struct costs *costs, const struct past_trip *trip, GArray *route)
{
    const struct topology *topology = costs->knowledge.topology;
    uint32_t node = trip->start;
    FOR_EACH_ID (move, trip->moves) {
        struct move parts = topology->moves[move];
        if (parts.to == node)
            continue;
        if (!leads_on(topology, move) || !(costs->prices->traits[parts.action] & TRAIT_TAKEN))
            return false;
        id_array_add(route, move);
        node = parts.to;
    }
    return node == trip->goal;
}

static void judge_trip(struct backtest *test, const struct past_trip *trip, int64_t depart_us)
{
    const struct workspace *workspace = &test->side.workspace;
    struct query query = {workspace, .memory = workspace->memory};
    g_autoptr(GArray) route = id_array_new();
    if (!costs_obtain(workspace, &test->known, depart_us, TRAFFIC_AS_USUAL, &query.costs) ||
        !find_route(&query.costs, trip, route))
        return;
    struct network network = {query.memory->topology, .prices = query.costs.prices};
    double expected = forecast_along(&network, ids_of(route)).seconds;
    if (expected == 0)
        return;
    struct arrival given =
        arrival_of(&query.costs.knowledge, route_time(&query, ids_of(route), expected));
    double taken = (double)trip->milliseconds / 1000;
    /* Times are kept to the millisecond. */
    double slack = trip->moves.count / 1000.0;
    Enad__V1__ArrivalCheck *check = test->check;
    check->since_us = check->trips ? check->since_us : depart_us;
    check->trips++;
    check->within_median += taken <= given.median + slack;
    check->within_p90 += taken <= given.p90 + slack;
    id_array_add(test->errors,
                 (uint32_t)fmin(fabs(given.median - taken) / taken * ERROR_UNIT, UINT32_MAX));
}

static int64_t end_of(struct episode episode)
{
    int64_t end_us = episode_recency(episode).start_us;
    for (struct range range = episode_moves(episode); ++range.begin < range.end;)
        end_us +=
            G_TIME_SPAN_MILLISECOND *
            (int64_t)milliseconds_of(segment_get(episode.segment, COLUMN_DURATION, range.begin));
    return end_us;
}

/* Every episode that began before the result had ended when `terms[0]` began. */
static int64_t find_horizon(const struct term *terms, const int64_t *ends, uint32_t count)
{
    int64_t horizon_us = terms[0].recency.start_us;
    for (uint32_t i = 1; i < count; i++)
        if (ends[i] > terms[0].recency.start_us)
            horizon_us = terms[i].recency.start_us;
    return horizon_us;
}

static void judge_episodes(struct backtest *test, const GArray *newest, uint32_t judged)
{
    const struct workspace *workspace = &test->side.workspace;
    const struct term *terms = (const struct term *)newest->data;
    g_autofree int64_t *ends = g_new(int64_t, newest->len);
    for (uint32_t i = 0; i < newest->len; i++)
        ends[i] = end_of(terms[i].episode);
    uint32_t lessons = MAX(RELEARNT_ACTIONS / workspace->memory->topology->action_count, 1);
    uint32_t per_lesson = (judged + lessons - 1) / lessons;
    for (uint32_t done = 0; done < judged && !*workspace->cancelled; done++) {
        uint32_t i = judged - 1 - done;
        if (done % per_lesson == 0)
            test->known.before_us = find_horizon(terms + i, ends + i, newest->len - i);
        const GArray *trips = cut_into_trips(&test->cutter, terms[i].episode);
        const struct past_trip *first = (const struct past_trip *)trips->data;
        if (trips->len && first->milliseconds)
            judge_trip(test, first, terms[i].recency.start_us);
        side_workspace_release(&test->side);
    }
}

/* How many of the newest episodes began within so many different minutes. */
static uint32_t count_within_minutes(const GArray *newest, uint32_t minutes)
{
    uint32_t count = 0;
    int64_t last = INT64_MIN;
    FOR_EACH_ELEMENT (struct term, term, newest) {
        int64_t minute = term->recency.start_us / G_TIME_SPAN_MINUTE;
        if (minute != last && minutes-- == 0)
            break;
        last = minute;
        count++;
    }
    return count;
}

Enad__V1__ArrivalCheck *check_arrivals(const struct workspace *workspace,
                                       const struct selection *selection,
                                       const struct period *period)
{
    const struct memory *memory = workspace->memory;
    uint32_t judged = (uint32_t)MIN(period->episodes / JUDGED_SHARE, MAX_EPISODES);
    if (!judged)
        return NULL;
    uint64_t learnt = MAX_LEARNT_STEPS * memory->episode_count / MAX(memory->step_count, 1);
    g_autoptr(GArray) newest = shortlist_newest(
        memory, period->members, judged + (uint32_t)CLAMP(learnt, judged, MAX_LEARNT_STEPS));
    uint32_t minutes = MAX(REPRICED_ACTIONS / memory->topology->action_count, MIN_MINUTES);
    uint32_t affordable = count_within_minutes(newest, minutes);
    g_autoptr(GArray) errors = id_array_new();
    struct backtest test = {.known = *selection,
                            .cutter = trip_cutter_new(memory->topology),
                            .errors = errors,
                            .check = NEW_MESSAGE(workspace->pool, ArrivalCheck, arrival_check)};
    test.known.prefer.count = 0;
    test.known.since_us = g_array_index(newest, struct term, newest->len - 1).recency.start_us;
    side_workspace_open(&test.side, workspace);
    judge_episodes(&test, newest, MIN(judged, affordable));
    side_workspace_close(&test.side);
    trip_cutter_clear(&test.cutter);
    test.check->typical_error =
        (double)times_median((struct times){(uint32_t *)errors->data, errors->len}) / ERROR_UNIT;
    return test.check->trips ? test.check : NULL;
}
