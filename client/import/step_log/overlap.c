#include "client/import/step_log/overlap.h"

#include <inttypes.h>

typedef struct {
    const Timeline *timeline;
    const Episode *episode;
    size_t steps;
    int64_t last_step_time;
    /* The track's open rows that share time with the episode. */
    GPtrArray *rows;
    /* The track goes on after them. */
    bool log_goes_on;
} Overlap;

static void collect_rows(Overlap *overlap, uint32_t track, int64_t end)
{
    const Timeline *timeline = overlap->timeline;
    int64_t start = overlap->episode->start_time_us;
    size_t index = timeline_seek(timeline, track, start);
    /* A log of poses that began half-way through a step stored the rest of that step. */
    if (timeline_is_snapped(timeline) && index > 0 && timeline_row_after(timeline, index - 1) &&
        timeline_row(timeline, index)->time > start)
        index--;
    for (; index < timeline->rows->len && timeline_row(timeline, index)->track == track; index++) {
        Row *row = timeline_row(timeline, index);
        overlap->log_goes_on = row->time > end;
        if (overlap->log_goes_on)
            break;
        if (row->step.from && !row->is_stored)
            g_ptr_array_add(overlap->rows, row);
    }
}

/* A visit's time follows from the episode's start and its seconds, so it matches exactly.
 * Snapping depends on where the log began, so there one equal arrival vouches for all rows. */
static bool mark_visits(const Overlap *overlap, int64_t end)
{
    bool snapped = timeline_is_snapped(overlap->timeline);
    bool any = false;
    size_t index = 0;
    int64_t time = overlap->episode->start_time_us;
    for (unsigned r = 0; r < overlap->rows->len; r++) {
        Row *row = overlap->rows->pdata[r];
        int64_t arrival = row->time + (row->is_step ? row->step.micros : 0);
        int64_t reached = time;
        for (size_t i = index; i < overlap->steps && !row->is_stored; i++) {
            Step step = episode_step(overlap->episode, i);
            reached += step.micros;
            if (reached > arrival)
                break;
            bool arrives = reached == arrival &&
                           g_strcmp0(step.to, row->is_step ? row->step.to : row->step.from) == 0;
            row->is_stored = arrives && (snapped || !row->is_step || row_holds(row, &step));
            if (reached < arrival || (row->is_stored && row->is_step)) {
                index = i + 1;
                time = reached;
            }
        }
        any |= row->is_stored;
    }
    for (unsigned r = 0; snapped && any && r < overlap->rows->len; r++) {
        Row *row = overlap->rows->pdata[r];
        row->is_stored |= row->is_step && row->time + row->step.micros <= end;
    }
    return any;
}

/* How many rows are the episode's steps from `first` on, or 0 if they are not. */
static size_t count_aligned_moves(const Overlap *overlap, size_t first)
{
    size_t count = MIN(overlap->steps - first, overlap->rows->len);
    const Row *last = overlap->rows->pdata[count - 1];
    bool reaches_end = first + count == overlap->steps;
    if (reaches_end ? last->time != overlap->last_step_time : overlap->log_goes_on)
        return 0;
    for (size_t i = 0; i < count; i++) {
        Step step = episode_step(overlap->episode, first + i);
        if (!row_holds(overlap->rows->pdata[i], &step))
            return 0;
    }
    return count;
}

/* The waits between moves are not stored, so moves are aligned by the time of the last one. */
static bool mark_moves(const Overlap *overlap)
{
    size_t most = 0;
    size_t fewest = SIZE_MAX;
    bool is_anchored = false;
    for (size_t first = 1; first < overlap->steps; first++) {
        size_t count = count_aligned_moves(overlap, first);
        is_anchored |= count && first + count == overlap->steps;
        most = MAX(most, count);
        fewest = count ? MIN(fewest, count) : fewest;
    }
    const Row *row = overlap->rows->pdata[0];
    bool is_anonymous = !(overlap->timeline->log->filled & ROLE_BIT(ROLE_ROBOT));
    if (most && (fewest < most || (!is_anchored && is_anonymous && row->step.micros == UNTIMED)))
        log_note(overlap->timeline->log,
                 "line %u: %zu moves are taken for a part of episode %" PRIu64
                 ", though their times cannot prove it; if this is another log, give it a --source",
                 row->line, most, overlap->episode->id);
    for (size_t i = 0; i < most; i++)
        ((Row *)overlap->rows->pdata[i])->is_stored = true;
    return most > 0;
}

static void note_strangers(const Overlap *overlap, int64_t end)
{
    for (unsigned r = 0; r < overlap->rows->len; r++) {
        const Row *row = overlap->rows->pdata[r];
        if (row->is_step && row->time > overlap->episode->start_time_us && row->time < end) {
            log_note(overlap->timeline->log,
                     "line %u: falls in the time of episode %" PRIu64
                     " but differs from it, so it counts as another run",
                     row->line, overlap->episode->id);
            return;
        }
    }
}

void mark_overlap(const Timeline *timeline, uint32_t track, const Episode *episode,
                  int64_t last_step_time)
{
    g_autoptr(GPtrArray) rows = g_ptr_array_new();
    Overlap overlap = {timeline, episode, episode_step_count(episode), last_step_time, rows, false};
    if (overlap.steps == 0)
        return;
    bool is_moves = timeline->log->shape == SHAPE_MOVES;
    int64_t end = last_step_time + (is_moves ? 0 : episode_step(episode, overlap.steps - 1).micros);
    collect_rows(&overlap, track, end);
    if (rows->len && !(is_moves ? mark_moves(&overlap) : mark_visits(&overlap, end)))
        note_strangers(&overlap, end);
}
