#include "client/import/log/cells.h"

#include <string.h>

#include "proto/contract.h"

void blame_column(Record *record, int role, const GError *error)
{
    const Column *column = record->fields[role].column;
    if (error)
        record_fail(record, "%s: %s", column ? column->name : LOG_SCHEMA.roles[role].name,
                    error->message);
}

char *cell_name(Record *record, int role)
{
    char *name = cell_text(record, role);
    const Column *column = record->fields[role].column;
    if (column && !record->problem)
        check_name(column->name, name, &record->problem);
    return name;
}

char *cell_label(Record *record, int role)
{
    char *label = cell_text(record, role);
    size_t digits = strspn(label, "0123456789");
    if (digits && g_str_equal(label + digits, ".0"))
        label[digits] = '\0';
    return label;
}

static int compare_names(const void *one, const void *other)
{
    return strcmp(*(char *const *)one, *(char *const *)other);
}

static void settle_tags(Record *record, GPtrArray *tags)
{
    g_ptr_array_sort(tags, compare_names);
    if (!record->problem)
        check_names("tags", (char **)tags->pdata, tags->len, MAX_EPISODE_TAGS, &record->problem);
}

GPtrArray *cell_tags(const Log *log, Record *record)
{
    const char *text = record_text(record, ROLE_TAGS);
    const char *separator = log->options->list_separator;
    if (!record->fields[ROLE_TAGS].is_list && (!separator || !strstr(text, separator)))
        separator = find_list_separator(text);
    if (!separator && log->shape == SHAPE_EPISODES)
        separator = log->list_separator;
    GPtrArray *tags = cell_list(record, ROLE_TAGS, separator);
    for (unsigned i = tags->len; i-- > 0;)
        if (!*(char *)tags->pdata[i])
            g_ptr_array_remove_index_fast(tags, i);
    for (char **tag = log->options->tags; tag && *tag; tag++)
        g_ptr_array_add(tags, *tag);
    g_ptr_array_extend(tags, record->kept, NULL, NULL);
    settle_tags(record, tags);
    return tags;
}

void add_time_tags(const Log *log, Record *record, Moment start, GPtrArray *tags)
{
    if (!log->options->tag_times)
        return;
    if (start.kind != MOMENT_INSTANT && !(start.kind && log->time_kind == MOMENT_INSTANT))
        record_fail(record, "has no date and time of day, which --tag-time needs");
    time_tags_add(log->time_tags, start.micros, tags);
    settle_tags(record, tags);
}

double cell_metres(Log *log, Record *record, int role)
{
    g_autoptr(GError) error = NULL;
    double value = 0;
    if (!parse_measure(&log->durations, cell_text(record, role), QUANTITY_LENGTH,
                       cell_unit(record, role), &value, &error))
        blame_column(record, role, error);
    return error ? 0 : value;
}

void check_in_arena(const Log *log, Record *record, double x, double y)
{
    const Enad__V1__Region *bounds = log->arena;
    if (!bounds)
        record_fail(record, "a trajectory needs an arena: define one first");
    else if (x < bounds->min_x || x > bounds->max_x || y < bounds->min_y || y > bounds->max_y)
        record_fail(record, "the pose (%g, %g) is outside the arena", x, y);
}

int64_t cell_duration(Log *log, Record *record, const char *text)
{
    g_autoptr(GError) error = NULL;
    int64_t micros = UNTIMED;
    if (!parse_duration(&log->durations, text, cell_unit(record, ROLE_SECONDS), &micros, &error))
        blame_column(record, ROLE_SECONDS, error);
    return micros;
}

static bool is_time_of_day(const char *text)
{
    size_t hour_digits = strspn(text, "0123456789");
    return hour_digits >= 1 && hour_digits <= 2 && text[hour_digits] == ':';
}

static bool parse_time(Log *log, const Record *record, int role, Moment *moment, GError **error)
{
    const char *text = record_text(record, role);
    const char *date = record_text(record, ROLE_DATE);
    g_autofree char *joined =
        *date && is_time_of_day(text) ? g_strjoin(" ", date, text, NULL) : NULL;
    return parse_moment(&log->dates, joined ? joined : text, cell_unit(record, role), moment,
                        error);
}

static int start_role(const Record *record)
{
    return record->fields[ROLE_TIME].column ? ROLE_TIME : ROLE_DATE;
}

bool parse_start(Log *log, const Record *record, Moment *moment, GError **error)
{
    return parse_time(log, record, start_role(record), moment, error);
}

static Moment cell_moment(Log *log, Record *record, int role)
{
    const char *text = cell_text(record, role);
    if (is_time_of_day(text))
        cell_text(record, ROLE_DATE);
    g_autoptr(GError) error = NULL;
    Moment moment = {0};
    if (parse_time(log, record, role, &moment, &error) && moment.kind && log->time_kind &&
        (moment.kind == MOMENT_ELAPSED) != (log->time_kind == MOMENT_ELAPSED))
        (void)FAIL(&error, INVALID_ARGUMENT, "'%s' is not written like the other rows' times",
                   text);
    blame_column(record, role, error);
    return error ? (Moment){0} : moment;
}

Moment cell_start(Log *log, Record *record)
{
    return cell_moment(log, record, start_role(record));
}

Moment cell_end(Log *log, Record *record)
{
    return cell_moment(log, record, ROLE_END_TIME);
}
