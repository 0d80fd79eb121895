/* Tells a request that says too little about its vehicle what to state. */
#pragma once

#include "daemon/plan/query.h"

/* A clause such as "state a vehicle: short or tall". Empty unless the map's permits cut the route
 * for want of a type, load or load set that the map knows. */
char *vehicle_hint(const struct query *query, const Enad__V1__NoRoute *no_route);
