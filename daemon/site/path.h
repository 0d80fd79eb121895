/* Checks and smooths lines of points in the arena. */
#pragma once

#include "daemon/site/geometry.h"

/* The walls and closed regions, and how far from them a robot keeps. */
struct free_space {
    struct obstacles obstacles;
    double clearance;
};

static inline GArray *path_new(void)
{
    return g_array_new(false, false, sizeof(struct point));
}

static inline struct point path_at(const GArray *path, uint32_t index)
{
    return g_array_index(path, struct point, index);
}

static inline bool path_line_is_clear(struct free_space space, struct point from, struct point to,
                                      bool ends_at_goal)
{
    return line_is_clear(space.obstacles, space.clearance, from, to, ends_at_goal);
}

/* A new path with the corners rounded. */
GArray *path_smooth(struct free_space space, const GArray *corners);
