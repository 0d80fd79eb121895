/* Foraging under a published rule: each leg heads for all the goals that are left. */
#pragma once

#include "daemon/plan/decision.h"

bool plan_tour(const struct query *query, struct plan *plan);
