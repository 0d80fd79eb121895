/* Goals given as a set of episodes. */
#pragma once

#include "daemon/planner/leg.h"

/* Makes the nodes where the episodes ended the goals of a journey that has none. Reports the IDs
 * that it did not find, and sets `no_route` if it found no episode at all. */
bool models_find_goals(const struct workspace *workspace, struct journey *journey,
                       struct plan *plan);
