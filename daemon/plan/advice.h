/* Chooses the way along one leg, by either kind of rule, and describes it with its evidence. */
#pragma once

#include "daemon/plan/decision.h"

/* Sets the status, or else `no_route`. */
bool advise(const struct query *query, struct journey journey, struct plan *plan);
