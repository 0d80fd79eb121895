/* Foraging: a tour that visits every goal, leg by leg. */
#pragma once

#include "daemon/planner/leg.h"

bool plan_tour(const struct workspace *workspace, struct journey journey, struct plan *plan);
