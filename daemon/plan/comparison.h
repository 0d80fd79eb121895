/* Says why one way is dearer than another between the same two places. */
#pragma once

#include "daemon/plan/rationale.h"

struct way {
    const struct option *steps;
    uint32_t count;
};

struct comparison {
    const struct query *query;
    /* Each begins with an option that has been weighed. The rest is the same for both. */
    struct way winner;
    struct way loser;
    struct way rest;
};

double way_seconds(const struct query *query, struct way way);

/* For a way that would have won without its delays. It names the largest. */
struct verdict blame_delays(const struct query *query, struct way way);

/* Also notes the decisive episodes in the decision. */
struct verdict compare_ways(const struct comparison *comparison, Enad__V1__Decision *decision);
