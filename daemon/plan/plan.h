/* Answers one plan-step request. */
#pragma once

#include "daemon/plan/decision.h"

struct plan *plan_step(const struct workspace *workspace, Enad__V1__PlanStepRequest *request);
