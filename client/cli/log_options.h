/* The options that say how to read a log. */
#pragma once

#include "client/cli/command.h"
#include "client/import/log.h"

typedef struct {
    LogOptions log;
    char *shape;
    char *separator;
    char *decimal;
    char *visit_step;
    double gap_seconds;
    GOptionEntry entries[15];
} LogArguments;

void log_arguments_init(LogArguments *arguments);

/* Completes `log` once the entries are parsed. */
bool log_arguments_finish(LogArguments *arguments, GError **error);
