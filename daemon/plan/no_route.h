/* Finds and words the cause of a "no route". */
#pragma once

#include "daemon/plan/decision.h"
#include "daemon/plan/leg.h"

/* For a start, or a whole list of goals, that no episode visited. */
Enad__V1__NoRoute *no_route_unknown_node(const struct query *query, struct journey journey);

/* For a known start, none of whose options has won. */
Enad__V1__NoRoute *no_route_diagnose(const struct leg *leg, const GArray *options);
