/* The first stages of a plan, which depend on the context alone: estimates, then prices. */
#pragma once

#include "daemon/cost/prices.h"
#include "daemon/plan/workspace.h"

struct costs {
    const struct estimates *estimates;
    const struct prices *prices;
    /* Stands for the prices among the sources of later results. */
    uint64_t serial;
};

/* They last as long as the workspace's results. Goal episodes play no part. */
bool costs_obtain(const struct workspace *workspace, const struct selection *selection,
                  struct costs *costs);

/* Brings the estimates in use up to a version that is about to be published, if it differs so much
 * from the last that doing so would hold up plans. */
void costs_prepare(struct cache *cache, const struct memory *last, const struct memory *next);
