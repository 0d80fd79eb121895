/* Straightens and smooths lines of points in the arena. */
#pragma once

#include "daemon/planner/query.h"

static inline GArray *path_new(void)
{
    return g_array_new(false, false, sizeof(struct point));
}

static inline struct point path_at(const GArray *path, uint32_t index)
{
    return g_array_index(path, struct point, index);
}

/* Whether the line misses the query's walls and closed regions. */
bool path_line_is_clear(const struct query *query, struct point from, struct point to,
                        bool ends_at_goal);

/* Sets the reply's next pose and, if the request wants the route, its path with rounded corners. */
void path_deliver(const struct query *query, const GArray *corners,
                  Enad__V1__PlanStepResponse *response);
