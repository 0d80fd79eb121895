#include "client/replay/clock.h"

#include "client/import/step_log/dated_runs.h"

/* Monday, 3 January 2000. Any fixed time will do that makes the report the same every day. */
static const int64_t UNDATED_START_US = INT64_C(946857600) * G_USEC_PER_SEC;

int64_t run_end_us(const Episode *episode)
{
    int64_t driven = 0;
    int64_t last_step = 0;
    for (size_t i = 0; i < episode_step_count(episode); i++) {
        Step step = episode_step(episode, i);
        last_step = step_span_us(&step);
        driven += last_step;
    }
    /* Only the stamp knows of the waits between the moves. */
    uint64_t owner = 0;
    int64_t to_last_step = 0;
    bool is_stamped = read_stamp(episode->key, &owner, &to_last_step);
    return episode->start_time_us + (is_stamped ? MAX(driven, to_last_step + last_step) : driven);
}

static int compare_starts(const void *one, const void *other)
{
    return COMPARE((*(Episode *const *)one)->start_time_us,
                   (*(Episode *const *)other)->start_time_us);
}

void put_runs_in_order(GPtrArray *episodes, int64_t import_began_us, int64_t import_ended_us)
{
    /* The sort is stable, so equal starts keep the file's order. */
    g_ptr_array_sort(episodes, compare_starts);
    int64_t last_start = INT64_MIN;
    int64_t last_end = UNDATED_START_US;
    for (unsigned i = 0; i < episodes->len; i++) {
        Episode *episode = episodes->pdata[i];
        int64_t start = episode->start_time_us;
        bool is_undated = start >= import_began_us && start <= import_ended_us;
        /* enad would order equal starts by their random IDs, and the report would vary. */
        last_start = episode->start_time_us = MAX(is_undated ? last_end : start, last_start + 1);
        int64_t end = run_end_us(episode);
        last_end = MAX(last_end, end);
    }
}
