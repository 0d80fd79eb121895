/* Straight lines among walls and closed regions. */
#pragma once

#include <math.h>
#include <stdbool.h>
#include <stddef.h>

#include "daemon/base/pool.h"

struct point {
    double x;
    double y;
};

/* A rectangle at any angle. A wall is one without width. */
struct obstacle {
    struct point centre;
    /* The unit vector along its length. */
    struct point axis;
    double half_length;
    double half_width;
};

struct obstacles {
    const struct obstacle *at;
    size_t count;
};

struct obstacle obstacle_of_wall(const Enad__V1__Wall *wall);
struct obstacle obstacle_of_region(const Enad__V1__Region *region);

/* By how much the box must grow to reach the point; negative inside it. */
double obstacle_gap(const struct obstacle *obstacle, struct point point);

/* Whether a line keeps the clearance. It may begin nearer than that if it gets no nearer, and may
 * leave a region that it begins in. With `ends_at_goal` it may also end nearer. */
bool line_is_clear(struct obstacles obstacles, double clearance, struct point from, struct point to,
                   bool ends_at_goal);

bool lies_within(struct obstacles regions, struct point point);

/* Whether a way on a map ends in a region or crosses one. An end without a position is NAN. */
bool way_enters(struct obstacles regions, struct point from, struct point to);

static inline struct point point_of(const Enad__V1__Pose *pose)
{
    return (struct point){pose->x, pose->y};
}

static inline double point_distance(struct point a, struct point b)
{
    return sqrt((a.x - b.x) * (a.x - b.x) + (a.y - b.y) * (a.y - b.y));
}

static inline struct point point_between(struct point a, struct point b, double share)
{
    return (struct point){a.x + share * (b.x - a.x), a.y + share * (b.y - a.y)};
}

static inline Enad__V1__Pose *pose_new(struct pool *pool, struct point point)
{
    Enad__V1__Pose *pose = NEW_MESSAGE(pool, Pose, pose);
    pose->x = point.x;
    pose->y = point.y;
    return pose;
}
