/* Finds the points near a place. */
#pragma once

#include "daemon/base/groups.h"
#include "daemon/site/geometry.h"

struct point_grid {
    struct point *points;
    uint32_t count;
    struct point origin;
    /* The side of a square that holds one point on average. */
    double spacing;
    uint32_t columns;
    uint32_t rows;
    struct groups squares;
};

struct neighbour {
    uint32_t index;
    double distance;
};

void point_grid_init(struct point_grid *grid, const Enad__V1__Region *bounds,
                     Enad__V1__Pose *const *poses, size_t count);
void point_grid_clear(struct point_grid *grid);

/* Replaces `found` with the neighbours within the radius, in no order. */
void point_grid_find(const struct point_grid *grid, struct point centre, double radius,
                     GArray *found);

static inline GArray *neighbours_new(void)
{
    return g_array_new(false, false, sizeof(struct neighbour));
}
