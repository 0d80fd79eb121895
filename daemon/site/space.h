/* The arena: walls, the waypoints that turn poses into nodes, and place cells. Immutable. */
#pragma once

#include "daemon/names/catalog.h"
#include "daemon/site/point_grid.h"

struct space {
    struct pool storage;
    /* With every default filled in. */
    Enad__V1__Arena *definition;
    struct obstacles walls;
    struct point_grid waypoints;
    struct point_grid cells;
    /* Per waypoint. */
    uint32_t *nodes;
};

/* An episode's row of Q over the place cells. */
struct fingerprint {
    uint64_t sequence;
    uint32_t count;
    struct activity {
        uint32_t cell;
        float level;
    } activities[];
};

/* Checks a definition and fills in its defaults. Adds the waypoints' names to the catalog. */
struct space *space_new(const Enad__V1__Arena *definition, struct catalog *catalog, GError **error);
struct space *space_ref(struct space *space);
void space_unref(struct space *space);

bool space_check_pose(const struct space *space, const char *field, const Enad__V1__Pose *pose,
                      GError **error);

/* Replaces `found` with up to `count` of the nearest waypoints that have a clear line from the
 * point, nearest first. */
void space_find_waypoints(const struct space *space, struct obstacles obstacles, double clearance,
                          struct point point, uint32_t count, GArray *found);

/* Raises `levels`, one per place cell, to the cells' activities at the point. */
void space_activate(const struct space *space, struct point point, float *levels, GArray *scratch);
