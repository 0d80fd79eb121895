/* Foraging: a tour that visits every goal, leg by leg. */
#pragma once

#include "daemon/plan/decision.h"

bool plan_tour(const struct query *query, struct plan *plan);
