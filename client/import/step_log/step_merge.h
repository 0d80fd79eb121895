/* Merges a log of visits, moves or poses into the daemon's memory.
 * Every row has a key, and an episode is stored under that of its first row. So the stored episodes
 * are found wherever later rows have fallen, and the steps that none of them holds are new. */
#pragma once

#include "client/import/store/additions.h"

bool merge_step_rows(Import *import, GError **error);
