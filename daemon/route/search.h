/* Finds the least expected cost to a goal from every node. */
#pragma once

#include "daemon/route/network.h"

/* Fills in one cost per node; INFINITY where there is no way on. Every other node but a goal has a
 * usable action with an outcome that is strictly lower. */
void search_costs_to_go(const struct network *network, struct ids goals, double *cost_to_go);
