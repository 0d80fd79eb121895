/* Reads the rows of a log of visits, moves or poses into a timeline, in the file's order. */
#pragma once

#include "client/import/step_log/timeline.h"

bool read_step_rows(Timeline *timeline, GError **error);
