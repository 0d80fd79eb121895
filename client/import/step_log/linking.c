#include "client/import/step_log/linking.h"

#include "client/import/step_log/snapping.h"
#include "client/import/step_log/step_rows.h"

enum {
    DEFAULT_GAP_SECONDS = 300,
    /* A name keeps a run together over long waits, but tomorrow's run 1 is another run. */
    NAMED_RUN_GAP_SECONDS = 3600,
    POSE_GAP_SECONDS = 10,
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

static void reject_repeated_step_numbers(Timeline *timeline)
{
    for (size_t i = 1; i < timeline->rows->len; i++) {
        Row *row = timeline_row(timeline, i);
        if (timeline_row_after(timeline, i - 1) && row[-1].time == row->time &&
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
        const Row *next = row->end_is_inferred ? timeline_row_after(timeline, i) : NULL;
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
        const Row *next = timeline_row_after(timeline, i);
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
    int64_t gap_micros = log->options->gap_micros;
    g_autoptr(Timeline) timeline =
        timeline_new(log, gap_micros ? gap_micros : usual_gap * G_USEC_PER_SEC);
    if (!read_step_rows(timeline, error))
        return NULL;
    g_array_sort(timeline->rows, compare_rows);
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
