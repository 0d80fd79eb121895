/* Turns a timeline's poses into visits. */
#pragma once

#include "client/import/step_log/timeline.h"

/* Replaces the sorted rows of poses with a row per arrival at a place. Where a run must not go on,
 * a row without a node stands between them. */
bool snap_poses(Timeline *timeline, GError **error);
