/* TUM trajectories as records: "timestamp tx ty tz qx qy qz qw" on each line, and # comments. */
#pragma once

#include "client/formats/tables/record.h"

/* Whether the first line that is no comment holds only numbers, with spaces between them. */
bool looks_like_tum(const Text *text);

/* Fails if most of its first lines are not TUM. The rest would then fit only by chance. */
bool check_is_tum(const Text *text, Columns *columns, GError **error);

void read_tum(const Text *text, Columns *columns, RecordVisitor visit, void *data);
