/* A request's alternative routes, with their times and evidence. */
#pragma once

#include "daemon/plan/decision.h"

/* Adds them to a plan that advises a move on this journey. */
bool add_other_routes(const struct query *query, struct journey journey, struct plan *plan);
