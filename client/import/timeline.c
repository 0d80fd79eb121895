#include "client/import/timeline.h"

#include "client/import/snapping.h"
#include "client/import/step_rows.h"

enum {
    DEFAULT_GAP_SECONDS = 300,
    /* A name keeps a run together over long waits, but tomorrow's run 1 is another run. */
    NAMED_RUN_GAP_SECONDS = 3600,
    POSE_GAP_SECONDS = 10,
    /* Keeps an episode within its size limit, whatever the length of its names. */
    MAX_DRAFT_STEPS = 10000,
};

static int compare_rows(const void *one, const void *other)
{
    const Row *left = one;
    const Row *right = other;
    if (left->track != right->track)
        return COMPARE(left->track, right->track);
    if (left->time != right->time)
        return COMPARE(left->time, right->time);
    if (left->order != right->order)
        return COMPARE(left->order, right->order);
    return COMPARE(left->line, right->line);
}

/* Most logs of one robot are in order already, and sorting takes as much memory again. */
static void sort_rows(Timeline *timeline)
{
    for (size_t i = 1; i < timeline->rows->len; i++) {
        if (compare_rows(timeline_row(timeline, i - 1), timeline_row(timeline, i)) > 0) {
            g_array_sort(timeline->rows, compare_rows);
            return;
        }
    }
}

/* The next row of the track, if both are good and it follows within the gap. */
static const Row *row_after(const Timeline *timeline, size_t index)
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

bool timeline_follows(const Timeline *timeline, size_t index)
{
    return row_after(timeline, index) != NULL;
}

bool timeline_continues(const Timeline *timeline, size_t index)
{
    const Row *row = timeline_row(timeline, index);
    const Row *next = row_after(timeline, index);
    return next && row->is_step && next->is_step && row->step.to == next->step.from &&
           row->tags == next->tags;
}

static void reject_repeated_step_numbers(Timeline *timeline)
{
    for (size_t i = 1; i < timeline->rows->len; i++) {
        Row *row = timeline_row(timeline, i);
        if (row_after(timeline, i - 1) && row[-1].time == row->time &&
            row[-1].order == row->order) {
            log_reject(timeline->log, row->line, "repeats a step number of its run");
            row->step.from = NULL;
        }
    }
}

static void link_moves(Timeline *timeline)
{
    for (size_t i = 0; i < timeline->rows->len; i++) {
        Row *row = timeline_row(timeline, i);
        row->is_step = row->step.from != NULL;
        const Row *next = row->end_is_inferred ? row_after(timeline, i) : NULL;
        if (next)
            row->step.to = next->step.from;
    }
}

/* A run of n visits has n - 1 steps, so its first or its last row has nothing to say. */
static bool find_visit_step(const Timeline *timeline, VisitStep *meaning, GError **error)
{
    bool timed = false;
    const Row *filled_first = NULL;
    bool filled_last = false;
    for (size_t i = 0; i < timeline->rows->len; i++) {
        const Row *row = timeline_row(timeline, i);
        if (!row->step.from || (row->step.micros <= 0 && !*row->step.action))
            continue;
        timed |= row->step.micros > 0;
        if (!filled_first && (i == 0 || row[-1].track != row->track))
            filled_first = row;
        filled_last |= i + 1 == timeline->rows->len || row[1].track != row->track;
    }
    *meaning = filled_first ? VISIT_STEP_LEAVING : VISIT_STEP_ARRIVING;
    if (filled_first && filled_last && timed)
        return FAIL(error, INVALID_ARGUMENT,
                    "line %u: the seconds of a visit may be those of the step that arrives or that "
                    "leaves: give --visit-step arriving or leaving",
                    filled_first->line);
    return true;
}

static bool link_visits(Timeline *timeline, GError **error)
{
    VisitStep meaning = timeline->log->options->visit_step;
    if (!meaning && !find_visit_step(timeline, &meaning, error))
        return false;
    for (size_t i = 0; i < timeline->rows->len; i++) {
        Row *row = timeline_row(timeline, i);
        const Row *next = row_after(timeline, i);
        if (!next)
            continue;
        const Step *given = meaning == VISIT_STEP_ARRIVING ? &next->step : &row->step;
        row->step = (Step){
            .from = row->step.from,
            .action = given->action,
            .to = next->step.from,
            .micros = timeline_has_clock(timeline) ? next->time - row->time : given->micros,
        };
        row->is_step = true;
    }
    return true;
}

/* Numbers the rows that share a time, and with a clock also a start, so that a row's identity does
 * not depend on where the file has it. */
static void number_ties(Timeline *timeline)
{
    g_autoptr(GHashTable) counts = g_hash_table_new(NULL, NULL);
    for (size_t i = 0; i < timeline->rows->len; i++) {
        Row *row = timeline_row(timeline, i);
        if (i > 0 && (row[-1].track != row->track || row[-1].time != row->time))
            g_hash_table_remove_all(counts);
        void *group = timeline->log->time_kind == MOMENT_INSTANT ? (void *)row->step.from : NULL;
        row->order = GPOINTER_TO_UINT(g_hash_table_lookup(counts, group));
        g_hash_table_insert(counts, group, GUINT_TO_POINTER(row->order + 1));
    }
}

Timeline *timeline_read(Log *log, GError **error)
{
    int64_t run_gap = log->label_role == NO_ROLE ? DEFAULT_GAP_SECONDS : NAMED_RUN_GAP_SECONDS;
    int64_t usual_gap = log->shape == SHAPE_POSES ? POSE_GAP_SECONDS : run_gap;
    g_autoptr(Timeline) timeline = g_new(Timeline, 1);
    *timeline = (Timeline){
        .log = log,
        .rows = g_array_new(false, false, sizeof(Row)),
        .tracks = g_array_new(false, false, sizeof(Track)),
        .positions = g_array_new(false, false, sizeof(Position)),
        .names = g_string_chunk_new(1 << 16),
        .tag_sets =
            g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_strfreev),
        .gap_micros =
            log->options->gap_micros ? log->options->gap_micros : usual_gap * G_USEC_PER_SEC,
    };
    if (!read_step_rows(timeline, error))
        return NULL;
    sort_rows(timeline);
    reject_repeated_step_numbers(timeline);
    if (timeline_is_snapped(timeline)) {
        if (!snap_poses(timeline, error))
            return NULL;
        /* Places are further apart in time than poses. */
        timeline->gap_micros = MAX(timeline->gap_micros, run_gap * G_USEC_PER_SEC);
    }
    if (log->shape == SHAPE_MOVES)
        link_moves(timeline);
    else if (!link_visits(timeline, error))
        return NULL;
    if (log->time_kind)
        number_ties(timeline);
    return g_steal_pointer(&timeline);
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
                         (first == 0 || !row_after(timeline, first - 1));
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
    episode->tags = row->tags;
    episode->n_tags = g_strv_length(row->tags);
    episode->start_time_us = timeline->log->time_kind >= MOMENT_DAY ? row->time : 0;
    return last + 1;
}
