/* Answers one plan-step request. */
#pragma once

#include "daemon/planner/leg.h"

/* Returns NULL on giving up. */
struct plan *plan_step(const struct workspace *workspace, Enad__V1__PlanStepRequest *request);
