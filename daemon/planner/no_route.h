/* Finds and words the cause of a "no route". */
#pragma once

#include "daemon/planner/guide.h"

#define CAUSE(name) ENAD__V1__CAUSE__CAUSE_##name

Enad__V1__NoRoute *no_route_new(struct pool *pool, Enad__V1__Cause cause, char *message);

/* For a start, or a whole list of goals, that no episode visited. */
Enad__V1__NoRoute *no_route_unknown_node(const struct query *query);

/* For a known start with no way on to a known goal. Returns NULL on giving up. */
Enad__V1__NoRoute *no_route_diagnose(const struct guide *guide);
