/* The options that say how to read a log. */
#pragma once

#include "client/cli/arguments/command.h"
#include "client/import/log/log.h"

#define TAG_TIME_OPTION(target)                                                                    \
    LIST_OPTION("tag-time", target, "TAG=FROM-TO", "Add a tag by time of day: night=22:00-06:00")

typedef struct {
    LogOptions log;
    char *shape;
    char *separator;
    char *decimal;
    char *visit_step;
    double gap_seconds;
    GOptionEntry entries[22];
} LogArguments;

void log_arguments_init(LogArguments *arguments);

/* Completes `log` once the entries are parsed. */
bool log_arguments_finish(LogArguments *arguments, GError **error);
