#include "client/import/log/survey.h"

#include <string.h>

#include "client/formats/tables/lists.h"
#include "client/import/log/cells.h"
#include "proto/contract.h"

enum {
    SURVEY_ROWS = 1000,
};

typedef struct {
    Log *log;
    size_t rows;
    size_t good_rows;
    char separator;
    RoleSet present;
    const Column *from;
    const Column *to;
    const Column *time;
    /* How many `nodes` cells hold each usual separator. */
    size_t separated[LIST_SEPARATOR_COUNT];
    bool has_explicit_lists;
    bool has_three_words;
    GHashTable *ids;
    bool ids_repeat;
} Survey;

static void survey_nodes(Survey *survey, const Record *record)
{
    const char *text = record_text(record, ROLE_NODES);
    if (record->fields[ROLE_NODES].is_list || *text == '[' || *record_text(record, ROLE_POSES) ||
        *record_text(record, ROLE_CODES)) {
        survey->has_explicit_lists = true;
        return;
    }
    for (int i = 0; i < LIST_SEPARATOR_COUNT; i++)
        survey->separated[i] += strstr(text, LIST_SEPARATORS[i]) != NULL;
    survey->has_three_words |= strchr(text, ' ') != strrchr(text, ' ');
}

static bool survey_row(Record *record, void *data)
{
    Survey *survey = data;
    survey->separator = record->separator;
    if (!record->problem) {
        survey->good_rows++;
        survey->present |= record->present;
        for (int role = 0; role < ROLE_COUNT; role++)
            if (*record_text(record, role))
                survey->log->filled |= ROLE_BIT(role);
        survey->from = record->fields[ROLE_FROM].column;
        survey->to = record->fields[ROLE_TO].column;
        survey_nodes(survey, record);
        const char *id = record_text(record, ROLE_ID);
        survey->ids_repeat |= *id && !g_hash_table_add(survey->ids, g_strdup(id));
    }
    return ++survey->rows < SURVEY_ROWS;
}

/* Names often hold spaces, so a space counts only where no other separator is half as common. */
static const char *commonest_separator(const Survey *survey)
{
    const int space = LIST_SEPARATOR_COUNT - 1;
    int best = 0;
    for (int i = 1; i < space; i++)
        if (survey->separated[i] > survey->separated[best])
            best = i;
    if (survey->separated[space] > 2 * survey->separated[best])
        best = space;
    return survey->separated[best] ? LIST_SEPARATORS[best] : NULL;
}

static bool asks_for_poses(const PoseOptions *options)
{
    return options->cell_size > 0 || options->radius > 0 || options->has_hysteresis ||
           options->floor || options->as_trajectories;
}

/* A column such as `route` may hold a list of nodes, or only the name of a run. */
static Shape find_shape(const Survey *survey, const char *separator)
{
    if (asks_for_poses(&survey->log->options->poses))
        return SHAPE_POSES;
    bool holds_lists =
        survey->has_explicit_lists || (separator && (*separator != ' ' || survey->has_three_words));
    if (holds_lists && shape_fits(SHAPE_EPISODES, survey->present))
        return SHAPE_EPISODES;
    if (shape_fits(SHAPE_MOVES, survey->present))
        return SHAPE_MOVES;
    if (shape_fits(SHAPE_VISITS, survey->present))
        return SHAPE_VISITS;
    return shape_fits(SHAPE_POSES, survey->present) ? SHAPE_POSES : SHAPE_EPISODES;
}

static int find_label_role(const Survey *survey, Shape shape)
{
    if (survey->log->filled & ROLE_BIT(ROLE_RUN))
        return ROLE_RUN;
    /* In a log of visits or moves, an ID that never repeats only numbers the rows. */
    if (survey->log->filled & ROLE_BIT(ROLE_ID) && (shape == SHAPE_EPISODES || survey->ids_repeat))
        return ROLE_ID;
    if (shape == SHAPE_EPISODES)
        return NO_ROLE;
    if (survey->log->filled & ROLE_BIT(ROLE_KEY))
        return ROLE_KEY;
    bool names_runs = survey->log->filled & ROLE_BIT(ROLE_NODES) && !survey->has_explicit_lists;
    return names_runs ? ROLE_NODES : NO_ROLE;
}

static bool settle_shape(const Survey *survey, GError **error)
{
    Log *log = survey->log;
    const LogOptions *options = log->options;
    log->list_separator =
        options->list_separator ? options->list_separator : commonest_separator(survey);
    log->shape = options->shape ? options->shape : find_shape(survey, log->list_separator);
    log->label_role = find_label_role(survey, log->shape);
    log->durations = (NumberStyle){.decimal_mark = options->decimal_mark,
                                   .likely_mark = likely_decimal_mark(survey->separator)};
    log->dates.numbers = log->durations;
    if (survey->good_rows == 0)
        return true;
    if (!columns_check_chosen(log->columns, error))
        return false;
    if (log->shape == SHAPE_POSES && !shape_fits(log->shape, survey->present))
        return FAIL(error, INVALID_ARGUMENT,
                    "a log of poses needs the columns 'x' and 'y', in metres; name others with "
                    "--column x=NAME");
    if (!shape_fits(log->shape, survey->present))
        return FAIL(error, INVALID_ARGUMENT, "%s", LOG_SCHEMA.needs);
    if (log->shape == SHAPE_EPISODES && !log->list_separator && !survey->has_explicit_lists &&
        survey->log->filled & ROLE_BIT(ROLE_NODES))
        return FAIL(error, INVALID_ARGUMENT,
                    "no row lists more than one node: give the --list-separator between them");
    return true;
}

/* In a log of moves, `start` and `end` are times if other columns give the nodes. */
static void reassign_start_and_end(const Survey *survey)
{
    const Log *log = survey->log;
    for (unsigned i = 0; i < log->columns->all->len; i++) {
        Column *column = log->columns->all->pdata[i];
        bool is_start = g_ascii_strcasecmp(column->name, "start") == 0;
        bool is_end = g_ascii_strcasecmp(column->name, "end") == 0;
        int role = is_start ? ROLE_TIME : ROLE_END_TIME;
        if (log->shape != SHAPE_MOVES || !(is_start || is_end) || column == survey->from ||
            column == survey->to || column->role != (is_start ? ROLE_FROM : ROLE_TO) ||
            log->columns->chosen[role])
            continue;
        column->role = role;
        column->rank = INT_MAX;
    }
}

/* Reads on, to the end if need be, while the dates leave the order of day and month open. */
static bool survey_date_order(Record *record, void *data)
{
    Survey *survey = data;
    DateStyle *dates = &survey->log->dates;
    bool open = learn_date_order(dates, record_text(record, ROLE_TIME));
    open |= learn_date_order(dates, record_text(record, ROLE_DATE));
    survey->rows = open ? 0 : survey->rows + 1;
    return dates->format == TIME_AUTO && survey->rows < SURVEY_ROWS;
}

/* A later 2,5 shows that the point in an earlier 1.200 is no decimal mark. */
static bool survey_decimal_mark(Record *record, void *data)
{
    Survey *survey = data;
    static const int roles[] = {ROLE_SECONDS, ROLE_X, ROLE_Y};
    NumberStyle *style = &survey->log->durations;
    size_t count = survey->log->shape == SHAPE_POSES ? G_N_ELEMENTS(roles) : 1;
    for (size_t i = 0; i < count && !record->problem; i++) {
        NumberStyle trial = *style;
        if (parse_signed_number(&trial, record_text(record, roles[i]), &(double){0}, NULL))
            style->decimal_mark = trial.decimal_mark;
    }
    return !style->decimal_mark && ++survey->rows < SURVEY_ROWS;
}

static bool survey_time_kind(Record *record, void *data)
{
    Survey *survey = data;
    Moment moment;
    if (!record->problem && parse_start(survey->log, record, &moment, NULL) &&
        moment.kind > survey->log->time_kind) {
        survey->log->time_kind = moment.kind;
        survey->time = record->fields[ROLE_TIME].column;
    }
    return survey->log->time_kind < MOMENT_INSTANT && ++survey->rows < SURVEY_ROWS;
}

static bool settle_elapsed_time(const Survey *survey, GError **error)
{
    Log *log = survey->log;
    if (log->time_kind != MOMENT_ELAPSED || log->dates.format == TIME_ELAPSED)
        return true;
    log->dates.format = TIME_ELAPSED;
    RoleSet durations = ROLE_BIT(ROLE_SECONDS) | ROLE_BIT(ROLE_END_TIME);
    if (shape_is_visits(log->shape) || survey->present & durations || !survey->time)
        return true;
    return FAIL(error, INVALID_ARGUMENT,
                "the column '%s' may hold durations or clock readings: give --column 'seconds=%s' "
                "or --time-format elapsed",
                survey->time->name, survey->time->name);
}

static bool run_pass(Survey *survey, RecordVisitor visit, GError **error)
{
    survey->rows = 0;
    return log_scan(survey->log, visit, survey, error);
}

static bool survey_log(Log *log, GError **error)
{
    g_autoptr(GHashTable) ids = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Survey survey = {.log = log, .ids = ids};
    if (!run_pass(&survey, survey_row, error) || !settle_shape(&survey, error))
        return false;
    reassign_start_and_end(&survey);
    /* In a list of seconds, a comma may as well separate. */
    return (log->shape == SHAPE_EPISODES || run_pass(&survey, survey_decimal_mark, error)) &&
           run_pass(&survey, survey_date_order, error) &&
           run_pass(&survey, survey_time_kind, error) && settle_elapsed_time(&survey, error);
}

Log *log_open(const char *path, const LogOptions *options, LogObserver observer, GError **error)
{
    g_autoptr(Log) log = log_new(path, options, observer, error);
    return log && survey_log(log, error) ? g_steal_pointer(&log) : NULL;
}
