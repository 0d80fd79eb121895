/* Tells the user about a log while a command reads it. */
#pragma once

#include "client/cli/output/progress.h"
#include "client/import/log/log.h"

typedef struct {
    const char *name;
    gboolean skip_bad_rows;
    gboolean dry_run;
    Progress progress;
    size_t bad_rows;
} LogSession;

/* Names the session, and has it report the log's bad rows and progress. */
Log *log_session_open(LogSession *session, const char *path, const LogOptions *options,
                      GError **error);
void print_notes(const LogSession *session, const Log *log);
