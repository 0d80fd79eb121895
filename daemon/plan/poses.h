/* Plans from one pose in the arena to another. */
#pragma once

#include "daemon/plan/decision.h"

/* Sets the workspace's error if a pose is not in the arena. */
bool plan_poses(const struct query *query, struct plan *plan);
