#include "client/import/step_log/step_rows.h"

#include <math.h>

#include "client/import/episode/visit_names.h"
#include "client/import/log/cells.h"

/* No UTF-8 text holds this byte. */
#define NAME_JOINER "\xff"

enum {
    /* Leaves room for the rest of a cell's name. */
    MAX_FLOOR_BYTES = 200,
};

typedef struct {
    Timeline *timeline;
    /* Robot and label to the track's index plus one. */
    GHashTable *tracks_by_name;
    GString *name;
} Reader;

static const char *intern(const Reader *reader, const char *name)
{
    return g_string_chunk_insert_const(reader->timeline->names, name);
}

static char **intern_tags(Reader *reader, const GPtrArray *tags)
{
    g_string_truncate(reader->name, 0);
    for (unsigned i = 0; i < tags->len; i++)
        g_string_append(g_string_append(reader->name, i ? NAME_JOINER : ""), tags->pdata[i]);
    GHashTable *sets = reader->timeline->tag_sets;
    char **set = g_hash_table_lookup(sets, reader->name->str);
    if (!set) {
        set = g_strsplit(reader->name->str, NAME_JOINER, 0);
        g_hash_table_insert(sets, g_strdup(reader->name->str), set);
    }
    return set;
}

/* Without a clock, a name is used again where the step numbers or the file start again. */
static uint32_t find_track(Reader *reader, Record *record, const uint32_t *step_number)
{
    Timeline *timeline = reader->timeline;
    const char *robot = cell_label(record, ROLE_ROBOT);
    if (!record->problem)
        check_text("the robot", robot, MAX_NAME_BYTES, &record->problem);
    const char *label = cell_label(record, timeline->log->label_role);
    g_string_append(g_string_append(g_string_assign(reader->name, robot), NAME_JOINER), label);
    uint32_t found =
        GPOINTER_TO_UINT(g_hash_table_lookup(reader->tracks_by_name, reader->name->str));
    const Track *known = found ? timeline_track(timeline, found - 1) : NULL;
    bool restarts =
        known && !timeline_has_clock(timeline) &&
        ((step_number && *step_number == known->lowest_step) || record->section != known->section);
    if (known && !restarts)
        return found - 1;
    /* A malformed row most likely belongs with the row before it. */
    if (!known && record->problem && timeline->rows->len)
        return timeline_row(timeline, timeline->rows->len - 1)->track;

    Track track = {.label = intern(reader, record->problem ? "" : label),
                   .robot = intern(reader, record->problem || is_missing_value(robot) ? "" : robot),
                   .lowest_step = UINT32_MAX,
                   .section = record->section,
                   .lap = known ? known->lap + 1 : 0};
    track.digest = digest_number(digest_text((Digest){0}, reader->name->str), track.lap);
    g_array_append_val(timeline->tracks, track);
    if (!record->problem) {
        g_hash_table_insert(reader->tracks_by_name, g_strdup(reader->name->str),
                            GUINT_TO_POINTER(timeline->tracks->len));
        log_note_look_alike(timeline->log, ROLE_ROBOT, robot);
        log_note_look_alike(timeline->log, ROLE_RUN, label);
    }
    return timeline->tracks->len - 1;
}

static bool read_step_number(Record *record, uint32_t *number)
{
    if (!record->fields[ROLE_STEP].column)
        return false;
    const char *text = cell_text(record, ROLE_STEP);
    char *end = NULL;
    double value = g_ascii_strtod(text, &end);
    if (end == text || *end || !(value >= 0 && value < UINT32_MAX) || value != floor(value)) {
        record_fail(record, "%s: '%s' is not a step number", record->fields[ROLE_STEP].column->name,
                    text);
        return false;
    }
    *number = (uint32_t)value;
    return true;
}

typedef enum {
    OUTCOME_UNSTATED,
    OUTCOME_SUCCESS,
    OUTCOME_FAILURE,
} Outcome;

static Outcome read_outcome(const LogOptions *options, Record *record)
{
    static const char *const successes[] = {"success", "succeeded", "successful", "ok",
                                            "done",    "completed", "complete",   "finished",
                                            "arrived", "reached",   NULL};
    static const char *const failures[] = {"failed",   "fail",      "failure", "fatal", "error",
                                           "aborted",  "blocked",   "timeout", "stuck", "cancelled",
                                           "canceled", "preempted", NULL};
    int role = record->fields[ROLE_STATUS].column ? ROLE_STATUS : ROLE_SUCCESS;
    if (!record->fields[role].column)
        return OUTCOME_UNSTATED;
    const char *word = cell_text(record, role);
    if (is_one_of(word, (const char *const *)options->failure_words))
        return OUTCOME_FAILURE;
    if (is_one_of(word, (const char *const *)options->success_words) || is_one_of(word, successes))
        return OUTCOME_SUCCESS;
    /* A status of 0 is as often a success as a failure. */
    bool succeeded = false;
    if ((role == ROLE_SUCCESS || !g_ascii_isdigit(*word)) && parse_flag(word, &succeeded))
        return succeeded ? OUTCOME_SUCCESS : OUTCOME_FAILURE;
    if (!is_one_of(word, failures))
        record_fail(record, "%s: '%s' is not a known outcome: name it with --success or --failure",
                    record->fields[role].column->name, word);
    return OUTCOME_FAILURE;
}

static const char *read_place(const Reader *reader, Record *record, int role)
{
    const char *name = cell_name(record, role);
    if (record->fields[ROLE_FINAL].column && g_ascii_strcasecmp(name, "none") == 0)
        record_fail(record, "%s is '%s', which stands for an unknown place",
                    LOG_SCHEMA.roles[role].name, name);
    return intern(reader, name);
}

static int64_t read_move_duration(Log *log, Record *record, Moment start)
{
    Moment end = start.kind ? cell_end(log, record) : (Moment){0};
    if (!end.kind || end.kind == MOMENT_DAY || log->time_kind == MOMENT_DAY)
        return UNTIMED;
    int64_t micros = end.micros - start.micros;
    if (micros < 0)
        record_fail(record, "the move ends before it starts");
    if (micros > (int64_t)MAX_STEP_SECONDS * G_USEC_PER_SEC)
        record_fail(record, "the move lasts more than %d seconds", MAX_STEP_SECONDS);
    return micros;
}

static void read_move(const Reader *reader, Record *record, Moment start, Row *row)
{
    Log *log = reader->timeline->log;
    Step *step = &row->step;
    step->from = read_place(reader, record, ROLE_FROM);
    const char *target = read_place(reader, record, ROLE_TO);
    Outcome outcome = read_outcome(log->options, record);
    const char *final = cell_text(record, ROLE_FINAL);
    if (outcome == OUTCOME_SUCCESS || (outcome == OUTCOME_UNSTATED && !*final))
        step->to = target;
    else if (!is_missing_value(final))
        step->to = intern(reader, cell_name(record, ROLE_FINAL));
    row->end_is_inferred = !step->to && !record->fields[ROLE_FINAL].column;
    if (!*step->action && step->to != target)
        step->action = target;
    if (!record->fields[ROLE_SECONDS].column)
        step->micros = read_move_duration(log, record, start);
}

static void read_pose(const Reader *reader, Record *record, Row *row)
{
    Timeline *timeline = reader->timeline;
    Log *log = timeline->log;
    const PoseOptions *options = &log->options->poses;
    Position position = {.x = cell_metres(log, record, ROLE_X)};
    position.y = cell_metres(log, record, ROLE_Y);
    if (!record->problem)
        check_position("a coordinate", position.x, position.y, &record->problem);
    g_autofree char *name = options->as_trajectories ? pose_to_name(position.x, position.y) : NULL;
    row->step = (Step){intern(reader, name ? name : ""), "", NULL, UNTIMED};
    if (name) {
        check_in_arena(log, record, position.x, position.y);
        return;
    }
    position.floor =
        intern(reader, options->floor ? options->floor : cell_label(record, ROLE_FLOOR));
    if (!record->problem)
        check_text("the floor", position.floor, MAX_FLOOR_BYTES, &record->problem);
    log_note_look_alike(log, ROLE_FLOOR, position.floor);
    row->position = timeline->positions->len;
    g_array_append_val(timeline->positions, position);
}

static void read_tags(Reader *reader, Record *record, Moment start, Track *track, Row *row)
{
    const Log *log = reader->timeline->log;
    /* A named run often has its tags on one row only. */
    if (*record_text(record, ROLE_TAGS) || record->fields[ROLE_TAGS].is_list || record->kept->len ||
        log->label_role == NO_ROLE || !track->stated_tags)
        track->stated_tags = intern_tags(reader, cell_tags(log, record));
    row->tags = track->stated_tags;
    if (!log->options->tag_times)
        return;
    g_autoptr(GPtrArray) tags = g_ptr_array_new();
    for (char **tag = row->tags; *tag; tag++)
        g_ptr_array_add(tags, *tag);
    add_time_tags(log, record, start, tags);
    row->tags = intern_tags(reader, tags);
}

static void read_step(Reader *reader, Record *record, Moment start, Row *row)
{
    Log *log = reader->timeline->log;
    if (log->shape == SHAPE_POSES) {
        read_pose(reader, record, row);
        return;
    }
    row->step.action =
        *cell_text(record, ROLE_ACTION) ? intern(reader, cell_name(record, ROLE_ACTION)) : "";
    row->step.micros = log->shape == SHAPE_VISITS && timeline_has_clock(reader->timeline)
                           ? UNTIMED
                           : cell_duration(log, record, cell_text(record, ROLE_SECONDS));
    if (log->shape == SHAPE_MOVES)
        read_move(reader, record, start, row);
    else
        row->step.from = intern(reader, cell_name(record, ROLE_NODE));
}

/* Sensors stamp their poses a little out of order. The file's order is then the true one. */
static Moment without_jitter(const Log *log, Moment start, const Row *previous)
{
    if (log->shape == SHAPE_POSES && start.kind == MOMENT_ELAPSED && !log->options->time_format &&
        previous && previous->time - start.micros <= G_TIME_SPAN_SECOND)
        start.micros = MAX(start.micros, previous->time);
    return start;
}

static void check_time(const Log *log, Record *record, Moment start, const Row *previous)
{
    if (log->time_kind && !start.kind)
        record_fail(record, "has no time, though other rows do");
    if (!log->time_kind && start.kind)
        record_fail(record, "has a time, though the rows before it do not");
    if (log->time_kind == MOMENT_ELAPSED && !log->options->time_format && previous &&
        start.micros < previous->time)
        record_fail(
            record, "the time goes back: give --time-format elapsed if the rows are out of order%s",
            log->shape == SHAPE_POSES ? "" : ", or --column seconds=NAME if it is a duration");
}

/* Visits without an owner would be chained with each other, into steps that nobody took. */
static void check_owner(const Log *log, Record *record, int role)
{
    if (!shape_is_visits(log->shape) || role == NO_ROLE || !(log->filled & ROLE_BIT(role)))
        return;
    static const char *const blanks[] = {"", "n/a", "#n/a", "nan", "null", NULL};
    if (is_one_of(record_text(record, role), blanks))
        record_fail(record, "names no %s, though other rows do; --column %s= ignores that column",
                    LOG_SCHEMA.roles[role].name, LOG_SCHEMA.roles[role].name);
}

static bool add_row(Record *record, void *data)
{
    Reader *reader = data;
    Timeline *timeline = reader->timeline;
    Row row = {.line = (uint32_t)record->line};
    check_owner(timeline->log, record, ROLE_ROBOT);
    check_owner(timeline->log, record, timeline->log->label_role);
    bool numbered = !record->problem && read_step_number(record, &row.order);
    row.track = find_track(reader, record, numbered ? &row.order : NULL);
    Track *track = timeline_track(timeline, row.track);
    const Row *previous = track->row_count ? timeline_row(timeline, track->last_row) : NULL;
    if (numbered)
        track->lowest_step = MIN(track->lowest_step, row.order);
    else if (previous)
        row.order = previous->order + !record->fields[ROLE_STEP].column;

    Moment start = without_jitter(timeline->log, cell_start(timeline->log, record), previous);
    check_time(timeline->log, record, start, previous);
    row.time = start.kind || !previous ? start.micros : previous->time;
    char **stated_tags = track->stated_tags;
    if (!record->problem)
        read_step(reader, record, start, &row);
    if (!record->problem)
        read_tags(reader, record, start, track, &row);
    if (record->problem) {
        track->stated_tags = stated_tags;
        log_reject(timeline->log, record->line, record->problem->message);
        row.step.from = NULL;
        row.tags = previous ? previous->tags : NULL;
    }
    track->last_row = timeline->rows->len;
    track->row_count++;
    g_array_append_val(timeline->rows, row);
    return true;
}

bool read_step_rows(Timeline *timeline, GError **error)
{
    g_autoptr(GHashTable) tracks = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GString) name = g_string_new(NULL);
    return log_read(timeline->log, add_row, &(Reader){timeline, tracks, name}, error);
}
