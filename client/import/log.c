#include "client/import/log.h"

#include <inttypes.h>

#include "client/import/survey.h"
#include "proto/contract.h"

enum {
    ROWS_PER_PROGRESS = 4096,
};

Log *log_open(const char *path, const LogOptions *options, LogObserver observer, GError **error)
{
    Log *log = g_new0(Log, 1);
    log->options = options;
    log->observer = observer;
    log->columns = columns_new(&LOG_SCHEMA, options->columns, error);
    if (log->columns &&
        date_style_init(&log->dates, options->time_format, options->timezone, error))
        log->text = text_open(path, options->encoding, error);
    if (log->text && survey_log(log, error))
        return log;
    log_free(log);
    return NULL;
}

void log_free(Log *log)
{
    g_clear_pointer(&log->text, text_free);
    g_clear_pointer(&log->columns, columns_free);
    date_style_clear(&log->dates);
    g_free(log);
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
    if (!shape_fits(log->shape, record->present))
        record_fail(record, "lacks the %s that the other rows have",
                    log->shape == SHAPE_EPISODES ? "nodes"
                    : log->shape == SHAPE_VISITS ? "node"
                                                 : "from or to");
    return reading->visit(record, reading->data);
}

bool log_read(Log *log, RecordVisitor visit, void *data, GError **error)
{
    return read_records(log->text, log->columns, log->options->separator, count_row,
                        &(Reading){log, visit, data}, error);
}

void log_reject(Log *log, size_t line, const char *message)
{
    log->bad_rows++;
    log->observer.bad_row(line, message, log->observer.data);
}

void log_reject_conflict(Log *log, size_t line, uint64_t episode_id)
{
    g_autofree char *message =
        g_strdup_printf("this run was imported before with other content, as episode %" PRIu64
                        "; if this is a different log, give it a name with --source",
                        episode_id);
    log_reject(log, line, message);
}
