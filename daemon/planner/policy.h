/* Exact costs where actions can end in several places. */
#pragma once

#include "daemon/planner/guide.h"

/* Improves on the search's `cost_to_go`. `order` lists the nodes that have a way on and are no
 * goals, nearest first. */
bool policy_iterate(const struct guide *guide, struct ids order, double *cost_to_go);
