/* What a robot can expect if it takes some steps, and follows the guided rule after them or as soon
 * as one of them ends elsewhere. */
#pragma once

#include "daemon/planner/option.h"

/* Sets the reply's expected seconds and steps, and its chance of arriving. */
bool forecast(const struct guide *guide, const struct option *steps, uint32_t step_count,
              Enad__V1__PlanStepResponse *response);
