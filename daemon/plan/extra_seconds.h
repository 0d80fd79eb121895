/* A request's `extra_seconds`, as delays of actions. */
#pragma once

#include "daemon/plan/query.h"

/* Adds them to the query's delays, and names what is unknown in the response. */
bool extra_seconds_resolve(struct query *query, Enad__V1__PlanStepResponse *response);
