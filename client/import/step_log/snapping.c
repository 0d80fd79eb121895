#include "client/import/step_log/snapping.h"

/* A longer stay is a pause of its own, and no part of the next step's time. */
#define MAX_STAY_MICROS (60 * G_TIME_SPAN_SECOND)

typedef struct {
    Timeline *timeline;
    Places *places;
    GArray *visits;
    const Place *current;
    /* The first and the latest pose at the current place. */
    const Row *arrival;
    const Row *latest;
    size_t jumps;
    uint32_t first_jump_line;
} Snapper;

static void add_visit(Snapper *snapper, const Row *pose, const Place *place)
{
    Row visit = *pose;
    visit.step.from =
        place ? g_string_chunk_insert_const(snapper->timeline->names, place->name) : NULL;
    g_array_append_val(snapper->visits, visit);
}

static void end_run(Snapper *snapper)
{
    if (snapper->current)
        add_visit(snapper, snapper->latest, NULL);
    snapper->current = NULL;
}

static void arrive(Snapper *snapper, const Row *pose, const Place *place)
{
    if (snapper->current && !places_adjoin(snapper->places, snapper->current, place)) {
        if (snapper->jumps++ == 0)
            snapper->first_jump_line = pose->line;
        end_run(snapper);
    }
    if (snapper->current && timeline_has_clock(snapper->timeline) &&
        snapper->latest->time - snapper->arrival->time > MAX_STAY_MICROS)
        add_visit(snapper, snapper->latest, snapper->current);
    add_visit(snapper, pose, place);
    snapper->current = place;
    snapper->arrival = pose;
}

static bool snap_rows(Snapper *snapper, GError **error)
{
    const Timeline *timeline = snapper->timeline;
    for (size_t i = 0; i < timeline->rows->len; i++) {
        const Row *pose = timeline_row(timeline, i);
        if (i > 0 && !timeline_row_after(timeline, i - 1))
            end_run(snapper);
        if (!pose->step.from)
            continue;
        Position position = g_array_index(timeline->positions, Position, pose->position);
        if (!places_settle_floor(snapper->places, &position, error)) {
            g_prefix_error(error, "line %u: ", pose->line);
            return false;
        }
        const Place *place = places_find(snapper->places, position, snapper->current);
        if (place && place != snapper->current)
            arrive(snapper, pose, place);
        if (place)
            snapper->latest = pose;
    }
    return true;
}

static void note_gaps(const Timeline *timeline)
{
    size_t gaps = 0;
    uint32_t first_line = 0;
    for (size_t i = 1; i < timeline->rows->len; i++) {
        const Row *row = timeline_row(timeline, i);
        if (row[-1].track == row->track && row->time - row[-1].time > timeline->gap_micros &&
            gaps++ == 0)
            first_line = row->line;
    }
    if (gaps)
        log_note(timeline->log,
                 "line %u: a run ends, as no pose came for longer than --gap (%zu in all)",
                 first_line, gaps);
}

bool snap_poses(Timeline *timeline, GError **error)
{
    Log *log = timeline->log;
    g_autoptr(Places) places = places_new(log, error);
    g_autoptr(GArray) visits = g_array_new(false, false, sizeof(Row));
    Snapper snapper = {.timeline = timeline, .places = places, .visits = visits};
    if (!places || !snap_rows(&snapper, error))
        return false;
    if (visits->len == 0 && log->bad_rows < log->rows)
        return FAIL(error, INVALID_ARGUMENT,
                    "no pose is within the --radius of a node: the log must be in metres, in the "
                    "map's frame");
    note_gaps(timeline);
    if (snapper.jumps)
        log_note(log, "line %u: a run ends, as the next place is not adjacent (%zu in all): %s",
                 snapper.first_jump_line, snapper.jumps,
                 log->map ? "a larger --radius misses fewer nodes"
                          : "a larger --cell-size skips fewer cells");
    g_array_unref(timeline->rows);
    timeline->rows = g_steal_pointer(&visits);
    return true;
}
