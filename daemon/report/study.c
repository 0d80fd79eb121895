#include "daemon/report/study.h"

enum {
    MAX_OBSERVATIONS = 4096,
    /* What was seen on fewer is no habit. */
    MIN_HABIT_DAYS = 3,
};

struct watcher {
    const struct site *site;
    struct edge_study *studies;
    uint32_t max_examples;
    /* Looking up the zone's offset takes longer than all else. */
    int64_t minute;
    uint8_t hour_of_week;
};

#define DESCENDING(a, b) (((a) < (b)) - ((a) > (b)))

static int newest_first(const void *left, const void *right)
{
    const struct example *a = left;
    const struct example *b = right;
    return a->tries.time_us != b->tries.time_us ? DESCENDING(a->tries.time_us, b->tries.time_us)
                                                : DESCENDING(a->episode_id, b->episode_id);
}

static int slowest_first(const void *left, const void *right)
{
    const struct example *a = left;
    const struct example *b = right;
    return a->tries.total_ms != b->tries.total_ms ? DESCENDING(a->tries.total_ms, b->tries.total_ms)
                                                  : newest_first(a, b);
}

static void trim(struct examples *examples, GCompareFunc order, uint32_t limit)
{
    g_array_sort(examples->list, order);
    examples->sorted = MIN(examples->list->len, limit);
    g_array_set_size(examples->list, examples->sorted);
}

static void offer(struct examples *examples, const struct example *example, GCompareFunc order,
                  uint32_t limit)
{
    if (examples->sorted == limit &&
        (!limit || order(example, &g_array_index(examples->list, struct example, limit - 1)) > 0))
        return;
    g_array_append_vals(examples->list, example, 1);
    if (examples->list->len >= 2 * limit)
        trim(examples, order, limit);
}

static void observe(struct edge_study *study, const struct tries *tries, uint8_t hour_of_week)
{
    uint32_t place = reservoir_place(study->tally.passages, MAX_OBSERVATIONS);
    if (place >= MAX_OBSERVATIONS)
        return;
    if (place == study->sample->len)
        g_array_set_size(study->sample, place + 1);
    int64_t midnight_us = tries->time_us - hour_of_week % HOURS_A_DAY * G_TIME_SPAN_HOUR;
    g_array_index(study->sample, struct observation, place) =
        (struct observation){tries->success_ms, (uint8_t)(midnight_us / G_TIME_SPAN_DAY),
                             hour_of_week, tries->failures > 0};
}

static void watch(void *data, uint32_t edge, struct episode episode, const struct tries *tries)
{
    struct watcher *watcher = data;
    struct edge_study *study = &watcher->studies[edge];
    if (watcher->minute != tries->time_us / G_TIME_SPAN_MINUTE) {
        watcher->minute = tries->time_us / G_TIME_SPAN_MINUTE;
        watcher->hour_of_week = site_hour_of_week(watcher->site, tries->time_us);
    }
    observe(study, tries, watcher->hour_of_week);
    tally_add(&study->tally, tally_of(tries));
    tally_add(&study->hours[watcher->hour_of_week % HOURS_A_DAY], tally_of(tries));
    tally_add(&study->weekdays[watcher->hour_of_week / HOURS_A_DAY], tally_of(tries));
    struct example example = {episode_get(episode, COLUMN_ID), *tries};
    if (tries->total_ms)
        offer(&study->slowest, &example, slowest_first, watcher->max_examples);
    if (tries->failures)
        offer(&study->failed, &example, newest_first, watcher->max_examples);
}

static void clear_study(void *data)
{
    struct edge_study *study = data;
    g_array_unref(study->sample);
    g_array_unref(study->slowest.list);
    g_array_unref(study->failed.list);
}

GArray *study_edges(struct survey_order order, uint32_t max_examples)
{
    GArray *studies = g_array_new(false, true, sizeof(struct edge_study));
    g_array_set_clear_func(studies, clear_study);
    g_array_set_size(studies, order.actions.count);
    FOR_EACH_ELEMENT (struct edge_study, study, studies) {
        study->sample = g_array_sized_new(false, false, sizeof(struct observation), 1);
        study->slowest.list = g_array_new(false, false, sizeof(struct example));
        study->failed.list = g_array_new(false, false, sizeof(struct example));
    }
    struct watcher watcher = {&order.memory->site, (struct edge_study *)studies->data, max_examples,
                              .minute = INT64_MIN};
    order.watch = watch;
    order.data = &watcher;
    struct survey survey = survey_run(&order);
    for (uint32_t edge = 0; edge < studies->len; edge++) {
        struct edge_study *study = &watcher.studies[edge];
        study->typical_ms = times_median(survey_times(&survey, edge));
        study->slow_ms = times_percentile(survey_times(&survey, edge), 90);
        trim(&study->slowest, slowest_first, max_examples);
        trim(&study->failed, newest_first, max_examples);
    }
    survey_clear(&survey);
    return studies;
}

/* Holds each of `count` parts of the week, which take turns every `hours`, against the rest. */
static size_t find_bad_parts(struct observations passages, uint32_t hours, uint32_t count,
                             uint32_t *bad)
{
    double limit = noise_limit(2 * (HOURS_A_DAY + DAYS_A_WEEK));
    g_autofree struct observation *space = g_new(struct observation, passages.count + 1);
    size_t found = 0;
    for (uint32_t part = 0; part < count; part++) {
        uint32_t others = 0;
        for (uint32_t i = 0, back = passages.count; i < passages.count; i++)
            space[passages.at[i].hour_of_week / hours % count == part ? --back : others++] =
                passages.at[i];
        struct contrast contrast = contrast_groups(
            (struct observations){space, others},
            (struct observations){space + others, passages.count - others}, limit, MIN_HABIT_DAYS);
        if (contrast.time > 0 || contrast.failures > 0)
            bad[found++] = part;
    }
    return found;
}

size_t find_bad_hours(struct observations passages, uint32_t hours[HOURS_A_DAY])
{
    return find_bad_parts(passages, 1, HOURS_A_DAY, hours);
}

size_t find_bad_weekdays(struct observations passages, uint32_t weekdays[DAYS_A_WEEK])
{
    return find_bad_parts(passages, HOURS_A_DAY, DAYS_A_WEEK, weekdays);
}
