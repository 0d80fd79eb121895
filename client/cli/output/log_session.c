#include "client/cli/output/log_session.h"

#include "client/cli/output/print.h"
#include "client/import/log/survey.h"

enum {
    BAD_ROWS_SHOWN = 20,
    NOTES_SHOWN = 20,
};

/* Rows that are skipped are all named, since they will be missing from the memory. */
static void report_bad_row(size_t line, const char *message, void *data)
{
    LogSession *session = data;
    progress_hide(&session->progress);
    if (++session->bad_rows <= BAD_ROWS_SHOWN || session->skip_bad_rows)
        complain("%s: line %zu: %s", session->name, line, message);
}

static void report_progress(const char *phase, size_t done, size_t total, void *data)
{
    progress_update(&((LogSession *)data)->progress, phase, done, total);
}

void print_notes(const LogSession *session, const Log *log)
{
    for (unsigned i = 0; i < MIN(log->notes->len, NOTES_SHOWN); i++)
        complain("%s: %s", session->name, (const char *)log->notes->pdata[i]);
    if (log->notes->len > NOTES_SHOWN)
        complain("%s: and %s", session->name,
                 phrase_count(log->notes->len - NOTES_SHOWN, "more such note"));
}

Log *log_session_open(LogSession *session, const char *path, const LogOptions *options,
                      GError **error)
{
    session->name = g_str_equal(path, "-") ? "standard input" : path;
    return log_open(path, options, (LogObserver){report_bad_row, report_progress, session}, error);
}
