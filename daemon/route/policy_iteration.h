/* Exact costs where actions can end in several places. */
#pragma once

#include "daemon/route/network.h"

/* Improves on the search's `cost_to_go`, and spoils its `arrival_costs`. Actions that are not
 * among the `forks` count as sure. `order` lists the goals and then the nodes that have a way on,
 * nearest first. */
void policy_iterate(const struct network *network, struct ids forks, struct ids order,
                    double *arrival_costs, double *cost_to_go);
