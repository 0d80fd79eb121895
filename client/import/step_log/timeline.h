/* A log of visits, moves or poses, as steps in the order they happened. */
#pragma once

#include "client/import/episode/identity.h"
#include "client/import/step_log/places.h"

/* Bounds how far back a later import must look for a run that it overlaps. */
#define MAX_DRAFT_MICROS G_TIME_SPAN_DAY

/* The rows of one robot, or of one of its named runs. */
typedef struct {
    const char *label;
    const char *robot;
    Digest digest;
    /* While reading: its latest row, and how its rows are numbered. */
    unsigned last_row;
    uint32_t row_count;
    uint32_t lowest_step;
    uint32_t lap;
    unsigned section;
    /* Its latest tags, without those for the time of day. */
    char **stated_tags;
} Track;

typedef struct {
    /* Names are interned, so equal names are equal pointers. `from` is NULL for a bad row, which
     * keeps its place so that no step is invented across it. */
    Step step;
    char **tags;
    int64_t time;
    uint32_t track;
    /* While reading, its number in the track. Then its number among rows of the same time. */
    uint32_t order;
    uint32_t line;
    /* For a pose: its index in `positions`. */
    uint32_t position;
    /* How many stored episodes start here. */
    uint16_t pieces;
    /* False for a bad row, and for a visit that no visit follows. */
    bool is_step : 1;
    /* A failed move in a log that does not say where moves ended. */
    bool end_is_inferred : 1;
    bool is_stored : 1;
    /* Then it counts as stored too. */
    bool is_forgotten : 1;
} Row;

typedef struct {
    Log *log;
    GArray *rows;
    GArray *tracks;
    GArray *positions;
    GStringChunk *names;
    GHashTable *tag_sets;
    int64_t gap_micros;
} Timeline;

Timeline *timeline_new(Log *log, int64_t gap_micros);
void timeline_free(Timeline *timeline);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Timeline, timeline_free)

static inline Row *timeline_row(const Timeline *timeline, size_t index)
{
    return &g_array_index(timeline->rows, Row, index);
}

static inline Track *timeline_track(const Timeline *timeline, size_t index)
{
    return &g_array_index(timeline->tracks, Track, index);
}

/* Whether times are fine enough to order rows and to measure steps. */
static inline bool timeline_has_clock(const Timeline *timeline)
{
    return timeline->log->time_kind == MOMENT_INSTANT || timeline->log->time_kind == MOMENT_ELAPSED;
}

static inline bool timeline_is_snapped(const Timeline *timeline)
{
    return timeline->log->shape == SHAPE_POSES && !timeline->log->options->poses.as_trajectories;
}

/* Whether the row is this step. */
static inline bool row_holds(const Row *row, const Step *step)
{
    return row->is_step &&
           (row->end_is_inferred ? same_try(&row->step, step) : same_step(&row->step, step));
}

/* The next row of the track, if both are good and it follows within the gap. */
const Row *timeline_row_after(const Timeline *timeline, size_t index);

/* Whether the row after `index` is the next step of the same run. */
bool timeline_continues(const Timeline *timeline, size_t index);

/* The index of the first row that is not before this time in this track. */
size_t timeline_seek(const Timeline *timeline, uint32_t track, int64_t time);

/* The times of the earliest and the latest good row. False if there is none. */
bool timeline_span(const Timeline *timeline, int64_t *first, int64_t *last);

/* Drafts the episode that starts at `first` from rows not yet stored. Returns the index after it,
 * and leaves the episode without nodes if the row starts nothing. */
size_t timeline_draft(const Timeline *timeline, size_t first, Draft *draft, Episode *episode);
