/* Finds the rows of a dated log that lie inside a stored episode whose start the log lacks. */
#pragma once

#include "client/import/step_log/timeline.h"

/* Marks the rows of this track that the episode holds. Its last step began at `last_step_time`. */
void mark_overlap(const Timeline *timeline, uint32_t track, const Episode *episode,
                  int64_t last_step_time);
