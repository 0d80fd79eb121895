/* Answers one plan-step request. */
#pragma once

#include "daemon/planner/query.h"

/* Returns the decision, with the reply in it but no time or ID, or NULL on giving up. */
Enad__V1__Decision *plan_step(const struct workspace *workspace,
                              Enad__V1__PlanStepRequest *request);
