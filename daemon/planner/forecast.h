/* What a robot can expect if it takes some steps, and follows the guided rule after them or as soon
 * as one of them ends elsewhere. */
#pragma once

#include "daemon/planner/option.h"

/* Sets the reply's expected seconds and steps, and its chance of arriving. */
bool forecast(const struct guide *guide, const struct option *steps, uint32_t step_count,
              Enad__V1__PlanStepResponse *response);

/* The same for a guided step and the moves after it, where no action forks: the robot can then only
 * stay, get lost or keep to the route. */
void forecast_route(const struct guide *guide, const struct option *first, struct ids moves,
                    Enad__V1__PlanStepResponse *response);

/* Asks the processor for what forecast_route will read. */
void forecast_prefetch(const struct guide *guide, struct ids moves);
