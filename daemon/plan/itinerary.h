/* The cost rule's plans that are more than one leg from one node: with stops in a given order or in
 * the best one, from a station, or from part-way along an edge. */
#pragma once

#include "daemon/plan/decision.h"

bool needs_itinerary(const struct query *query);
bool plan_itinerary(const struct query *query, struct plan *plan);
