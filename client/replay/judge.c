#include "client/replay/judge.h"

#include <math.h>

#include "client/replay/clock.h"

enum {
    /* With fewer, one stall on a quiet edge would decide many trips. With more, a jam is missed. */
    JUDGING_TRAVERSALS = 5,
};

typedef struct {
    int64_t time_us;
    /* Of this try and, once they are sorted, of all earlier ones too. */
    double seconds;
    int64_t traversals;
} Try;

static void add_tries(Judge *judge, const Episode *episode)
{
    int64_t time_us = episode->start_time_us;
    for (size_t i = 0; i < episode_step_count(episode); i++) {
        Step step = episode_step(episode, i);
        const Road *road = step.micros == UNTIMED ? NULL : roads_meant_by(judge->roads, &step);
        if (road) {
            if (!judge->tries[road->index])
                judge->tries[road->index] = g_array_new(false, false, sizeof(Try));
            Try try = {time_us, step_seconds(&step), step_arrives(&step, road)};
            g_array_append_val(judge->tries[road->index], try);
        }
        time_us += step_span_us(&step);
    }
}

static int compare_times(const void *one, const void *other)
{
    return COMPARE(((const Try *)one)->time_us, ((const Try *)other)->time_us);
}

static void accumulate(GArray *tries)
{
    g_array_sort(tries, compare_times);
    for (unsigned i = 1; i < tries->len; i++) {
        Try *try = &g_array_index(tries, Try, i);
        try->seconds += try[-1].seconds;
        try->traversals += try[-1].traversals;
    }
}

Judge *judge_new(const Roads *roads, const GPtrArray *episodes)
{
    unsigned count = g_hash_table_size(roads->roads);
    Judge *judge = g_new(Judge, 1);
    *judge = (Judge){roads, g_new0(GArray *, count)};
    for (unsigned i = 0; i < episodes->len; i++)
        add_tries(judge, episodes->pdata[i]);
    for (unsigned i = 0; i < count; i++)
        if (judge->tries[i])
            accumulate(judge->tries[i]);
    return judge;
}

void judge_free(Judge *judge)
{
    for (unsigned i = 0; i < g_hash_table_size(judge->roads->roads); i++)
        g_clear_pointer(&judge->tries[i], g_array_unref);
    g_free(judge->tries);
    g_free(judge);
}

/* The first try that reaches both bounds, or the count of tries. */
static unsigned first_try_with(const GArray *tries, int64_t time_us, int64_t traversals)
{
    unsigned low = 0;
    unsigned high = tries->len;
    while (low < high) {
        unsigned middle = low + (high - low) / 2;
        const Try *try = &g_array_index(tries, Try, middle);
        if (try->time_us >= time_us && try->traversals >= traversals)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

static double judge_road(const GArray *tries, int64_t depart_us)
{
    unsigned first = tries ? first_try_with(tries, depart_us, 0) : 0;
    if (!tries || first == tries->len)
        return NAN;
    Try before = first ? g_array_index(tries, Try, first - 1) : (Try){0};
    unsigned enough = first_try_with(tries, depart_us, before.traversals + JUDGING_TRAVERSALS);
    Try last = g_array_index(tries, Try, MIN(enough, tries->len - 1));
    int64_t traversals = last.traversals - before.traversals;
    return traversals ? (last.seconds - before.seconds) / (double)traversals : INFINITY;
}

double judge_route(const Judge *judge, const GPtrArray *route, int64_t depart_us)
{
    if (!route)
        return NAN;
    double total = 0;
    for (unsigned i = 1; i < route->len; i++) {
        const Road *road = roads_find(judge->roads, route->pdata[i - 1], route->pdata[i]);
        double seconds = judge_road(road ? judge->tries[road->index] : NULL, depart_us);
        if (isinf(seconds))
            return INFINITY;
        total += seconds;
    }
    return total;
}
