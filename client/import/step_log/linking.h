/* Puts the rows of a log in order, and links them into steps. */
#pragma once

#include "client/import/step_log/timeline.h"

/* Reads the whole log, reports its bad rows, and sorts the rest by track and time. */
Timeline *timeline_read(Log *log, GError **error);
