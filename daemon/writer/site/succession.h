/* Works out the lineage that goes with a new map. */
#pragma once

#include "daemon/writer/site/matching.h"
#include "daemon/writer/working_copy.h"

/* A node keeps its key unless it is renumbered, or its name, or that of an edge or a neighbour, has
 * meant something else. `draft` is as for matching_find. The result borrows from all the arguments.
 */
Enad__V1__Lineage *succession_trace(const struct working_copy *working,
                                    const struct site_map *draft, const struct matching *matching,
                                    struct pool *pool);
