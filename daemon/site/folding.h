/* Makes one of the nodes that were merged, and of the actions that are the same edge of the map. */
#pragma once

#include "daemon/site/topology.h"

/* Rewrites the topology's actions and moves, and sets its canonical IDs and its edges. `present`
 * marks the moves that episodes made, and gains those that stand for them or are edges. */
void fold_topology(struct topology *topology, struct catalog *catalog, const struct site *site,
                   bool *present);
