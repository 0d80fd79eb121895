/* Chooses the way along one leg, by either kind of rule, and describes it with its evidence. */
#pragma once

#include "daemon/plan/decision.h"
#include "daemon/plan/leg.h"

/* Sets the status, or else `no_route`. */
bool advise(const struct query *query, struct journey journey, struct plan *plan);

/* For a route that the caller has chosen. It makes the plan that of the first step, without times
 * or a reason, and describes `count` steps: one, or all if the request wants a route. */
bool describe_route(const struct leg *leg, GArray *steps, size_t count, struct plan *plan);
