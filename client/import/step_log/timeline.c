#include "client/import/step_log/timeline.h"

enum {
    /* Keeps an episode within its size limit, whatever the length of its names. */
    MAX_DRAFT_STEPS = 10000,
};

const Row *timeline_row_after(const Timeline *timeline, size_t index)
{
    if (index + 1 >= timeline->rows->len)
        return NULL;
    const Row *row = timeline_row(timeline, index);
    const Row *next = row + 1;
    bool is_move = timeline->log->shape == SHAPE_MOVES;
    int64_t end = row->time + (is_move ? MAX(row->step.micros, 0) : 0);
    bool follows = row->step.from && next->step.from && next->track == row->track &&
                   next->time - end <= timeline->gap_micros;
    return follows ? next : NULL;
}

bool timeline_continues(const Timeline *timeline, size_t index)
{
    const Row *row = timeline_row(timeline, index);
    const Row *next = timeline_row_after(timeline, index);
    return next && row->is_step && next->is_step && row->step.to == next->step.from &&
           row->tags == next->tags;
}

size_t timeline_seek(const Timeline *timeline, uint32_t track, int64_t time)
{
    size_t low = 0;
    for (size_t high = timeline->rows->len; low < high;) {
        size_t middle = low + (high - low) / 2;
        const Row *row = timeline_row(timeline, middle);
        if (row->track < track || (row->track == track && row->time < time))
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

bool timeline_span(const Timeline *timeline, int64_t *first, int64_t *last)
{
    *first = INT64_MAX;
    *last = INT64_MIN;
    for (size_t i = 0; i < timeline->rows->len; i++) {
        const Row *row = timeline_row(timeline, i);
        *first = row->step.from ? MIN(*first, row->time) : *first;
        *last = row->step.from ? MAX(*last, row->time) : *last;
    }
    return *first <= *last;
}

Timeline *timeline_new(Log *log, int64_t gap_micros)
{
    Timeline *timeline = g_new(Timeline, 1);
    *timeline = (Timeline){
        .log = log,
        .rows = g_array_new(false, false, sizeof(Row)),
        .tracks = g_array_new(false, false, sizeof(Track)),
        .positions = g_array_new(false, false, sizeof(Position)),
        .names = g_string_chunk_new(1 << 16),
        .tag_sets =
            g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_strfreev),
        .gap_micros = gap_micros,
    };
    return timeline;
}

void timeline_free(Timeline *timeline)
{
    g_array_unref(timeline->rows);
    g_array_unref(timeline->tracks);
    g_array_unref(timeline->positions);
    g_string_chunk_free(timeline->names);
    g_hash_table_unref(timeline->tag_sets);
    g_free(timeline);
}

size_t timeline_draft(const Timeline *timeline, size_t first, Draft *draft, Episode *episode)
{
    const Row *row = timeline_row(timeline, first);
    enad__v1__episode__init(episode);
    bool is_lone_visit = !row->is_step && row->step.from && row->pieces == 0 &&
                         (first == 0 || !timeline_row_after(timeline, first - 1));
    if (row->is_stored || !(row->is_step || is_lone_visit))
        return first + 1;

    draft_begin(draft, row->step.from);
    size_t last = first;
    for (; row->is_step; last++) {
        draft_add_step(draft, &timeline_row(timeline, last)->step);
        if (last + 1 - first == MAX_DRAFT_STEPS || !timeline_continues(timeline, last) ||
            timeline_row(timeline, last + 1)->is_stored ||
            timeline_row(timeline, last + 1)->time - row->time > MAX_DRAFT_MICROS)
            break;
    }
    draft_lend(draft, episode);
    episode->robot = (char *)timeline_track(timeline, row->track)->robot;
    episode->tags = row->tags;
    episode->n_tags = g_strv_length(row->tags);
    episode->start_time_us = timeline->log->time_kind >= MOMENT_DAY ? row->time : 0;
    return last + 1;
}
