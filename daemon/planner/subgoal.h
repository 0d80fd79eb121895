/* Evidence for a step that no episode took all the way to the goal. */
#pragma once

#include "daemon/planner/evidence.h"

/* Of the nodes in `route`, finds the last that an episode of the claim's layer reached after its
 * action, makes it the claim's goal, and gathers those episodes. `subgoal` stays as it is if there
 * are none. */
bool subgoal_find(const struct query *query, struct claim *claim, struct ids route,
                  size_t max_terms, uint32_t *subgoal, struct evidence *evidence);
