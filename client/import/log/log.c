#include "client/import/log/log.h"

#include <inttypes.h>

#include "client/formats/tables/table_file.h"
#include "client/formats/tables/tum_reader.h"
#include "proto/contract.h"

enum {
    ROWS_PER_PROGRESS = 4096,
};

Log *log_new(const char *path, const LogOptions *options, LogObserver observer, GError **error)
{
    Log *log = g_new0(Log, 1);
    log->options = options;
    log->observer = observer;
    log->notes = g_ptr_array_new_with_free_func(g_free);
    log->columns = columns_new(&LOG_SCHEMA, options->columns, error);
    if (log->columns &&
        date_style_init(&log->dates, options->time_format, options->timezone, error))
        log->time_tags = time_tags_new(options->tag_times, log->dates.zone, error);
    if (log->time_tags)
        log->text = text_open(path, options->encoding, error);
    if (log->text) {
        log->columns->kept = options->tag_columns;
        log->is_tum = looks_like_tum(log->text);
        if (!log->is_tum || check_is_tum(log->text, log->columns, error))
            return log;
    }
    log_free(log);
    return NULL;
}

void log_free(Log *log)
{
    g_clear_pointer(&log->text, text_free);
    g_clear_pointer(&log->columns, columns_free);
    g_clear_pointer(&log->time_tags, time_tags_free);
    g_ptr_array_unref(log->notes);
    for (int role = 0; role < ROLE_COUNT; role++)
        g_clear_pointer(&log->names[role], g_hash_table_unref);
    date_style_clear(&log->dates);
    g_free(log);
}

bool log_scan(Log *log, RecordVisitor visit, void *data, GError **error)
{
    if (!log->is_tum)
        return read_records(log->text, log->columns, log->options->separator, visit, data, error);
    read_tum(log->text, log->columns, visit, data);
    return true;
}

typedef struct {
    Log *log;
    RecordVisitor visit;
    void *data;
} Reading;

static bool count_row(Record *record, void *data)
{
    const Reading *reading = data;
    Log *log = reading->log;
    if (++log->rows % ROWS_PER_PROGRESS == 0)
        log_progress(log, "reading", record->end_offset, log->text->size);
    if (record->end_offset == log->text->size)
        log->last_line = record->line;
    if (!shape_fits(log->shape, record->present))
        record_fail(record, "lacks the %s that the other rows have",
                    log->shape == SHAPE_EPISODES ? "nodes"
                    : log->shape == SHAPE_VISITS ? "node"
                    : log->shape == SHAPE_POSES  ? "x or y"
                                                 : "from or to");
    return reading->visit(record, reading->data);
}

/* A field of JSON Lines may first appear on the last line. */
static bool check_tag_columns(const Log *log, GError **error)
{
    for (char **name = log->options->tag_columns; name && *name && log->rows; name++) {
        bool found = false;
        for (unsigned i = 0; i < log->columns->all->len; i++) {
            const Column *column = log->columns->all->pdata[i];
            found |= column->appeared && g_strcmp0(column->kept_as, *name) == 0;
        }
        if (!found)
            return FAIL(error, INVALID_ARGUMENT, "there is no column '%s' for --tag-column", *name);
    }
    return true;
}

bool log_read(Log *log, RecordVisitor visit, void *data, GError **error)
{
    return log_scan(log, count_row, &(Reading){log, visit, data}, error) &&
           check_tag_columns(log, error);
}

void log_reject(Log *log, size_t line, const char *message)
{
    log->bad_rows++;
    log->observer.bad_row(line, message, log->observer.data);
}

void log_note(Log *log, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_ptr_array_add(log->notes, g_strdup_vprintf(format, arguments));
    va_end(arguments);
}

void log_note_look_alike(Log *log, Role role, const char *name)
{
    if (!log->names[role])
        log->names[role] = similar_names_new();
    const char *other = similar_names_add(log->names[role], name);
    if (other)
        log_note(log, "'%s' and '%s' look alike, but are two %s%s", other, name,
                 LOG_SCHEMA.roles[role].name, role == ROLE_TAGS ? "" : "s");
}

void log_reject_conflict(Log *log, size_t line, uint64_t episode_id)
{
    g_autofree char *message =
        g_strdup_printf("this run was imported before with other content, as episode %" PRIu64
                        "; if this is a different log, give it a name with --source",
                        episode_id);
    log_reject(log, line, message);
}
