/* How long a route would have taken, by the tries of its edges that no router has yet seen. */
#pragma once

#include "client/replay/roads.h"

typedef struct {
    const Roads *roads;
    /* By road: its timed tries in the order of time, or NULL. */
    GArray **tries;
} Judge;

Judge *judge_new(const Roads *roads, const GPtrArray *episodes);
void judge_free(Judge *judge);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Judge, judge_free)

/* In seconds. INFINITY if every later try of one of its edges failed. Otherwise NAN if an edge was
 * never tried again, or if the route is NULL. */
double judge_route(const Judge *judge, const GPtrArray *route, int64_t depart_us);
