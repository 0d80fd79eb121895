/* Finds the rows of a dated log that belong to forgotten runs, wherever the log begins and ends. */
#pragma once

#include "client/import/step_log/timeline.h"

/* Marks those that are not stored, and adds the number of their runs to `runs`. */
bool mark_forgotten_rows(const Timeline *timeline, Digest root, EnadClient *client, size_t *runs,
                         GError **error);
