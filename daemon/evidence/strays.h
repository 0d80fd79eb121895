/* A stray is a try that ended where its action never did before or since. */
#pragma once

#include "daemon/memory/memory.h"

/* Whether one try of all the episodes' made this move, and 100 later ones of its action did not. */
bool is_outgrown_stray(const struct memory *memory, uint32_t move);
