/* A first look at a log, to settle what no single row can: its shape and its spellings. */
#pragma once

#include "client/import/log/log.h"

/* Opens the file and settles how to read it. The options must outlive the log. */
Log *log_open(const char *path, const LogOptions *options, LogObserver observer, GError **error);
