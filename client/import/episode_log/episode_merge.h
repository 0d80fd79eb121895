/* Merges a log with a row per episode into the daemon's memory, a batch of rows at a time. */
#pragma once

#include "client/import/store/additions.h"

bool merge_episode_rows(Import *import, GError **error);
