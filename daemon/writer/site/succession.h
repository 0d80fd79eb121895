/* Works out the lineage that goes with a new map. */
#pragma once

#include "daemon/writer/site/matching.h"

/* A node keeps its key unless its name, or that of an edge or a neighbour, has meant something
 * else. `draft` is as for matching_find. The result borrows from the site, the draft and the
 * catalog. */
Enad__V1__Lineage *succession_trace(const struct site *site, struct catalog *catalog,
                                    const struct site_map *draft, const struct matching *matching,
                                    struct pool *pool);
