/* The paper's rule in continuous space: u(z) = S(z) . S(goal), over the waypoints z in sight. */
#pragma once

#include "daemon/paper/terms.h"
#include "daemon/route/option.h"
#include "daemon/site/path.h"

struct place_walk {
    const struct paper_query *query;
    struct free_space free_space;
    /* Whether the move between two waypoints is closed. */
    bool (*is_closed)(const void *data, uint32_t from, uint32_t to);
    const void *data;
};

/* Per waypoint, in the query's pool. */
const double *place_utilities(const struct paper_query *query, enum layer layer);

/* Fills `options` with the best waypoints in sight of the path's end, the winner first, and adds a
 * stride toward that to the path. Returns false if none has a utility. */
bool place_step(const struct place_walk *walk, const double *utilities, GArray *corners,
                GArray *options);

/* Takes the further steps. Returns whether they arrive. */
bool place_complete_path(const struct place_walk *walk, const double *utilities, GArray *corners);
