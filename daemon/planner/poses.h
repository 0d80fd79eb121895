/* Plans from one pose in the arena to another. */
#pragma once

#include "daemon/planner/leg.h"

/* Sets the workspace's error if a pose is not in the arena. */
bool plan_poses(const struct workspace *workspace, struct plan *plan);

/* The paper's rule, over place cells. */
bool place_rule_plan(const struct query *query, struct plan *plan);
