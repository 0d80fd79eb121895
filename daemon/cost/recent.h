/* Questions about what happened last, answered from the newest episodes alone. */
#pragma once

#include "daemon/cost/estimate.h"

/* Adds the last RECENT_TRIES tries of each action in a layer to `tallies`, which are per move. */
void recent_tally(const struct selection *selection, enum layer layer, struct ids actions,
                  struct pages *tallies);

/* Whether enough active episodes have left the node since the one that made this move. */
bool recent_outlives(const struct selection *selection, uint32_t failure);
