/* Goals given as a set of episodes. */
#pragma once

#include "daemon/plan/decision.h"

/* Makes the nodes where the episodes ended the goals of a journey that has none. Reports the IDs
 * that it did not find, and sets `no_route` if it found no episode at all. */
void goal_episodes_resolve(struct query *query, Enad__V1__PlanStepResponse *response);
