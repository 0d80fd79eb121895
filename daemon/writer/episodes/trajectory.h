/* Turns an episode of poses into what memory keeps of it. */
#pragma once

#include "daemon/writer/working_copy.h"

/* Sets the row's nodes to the waypoints that the trajectory passed, and its times to those between
 * them. The row's times are at first those between the poses. */
bool trajectory_to_row(const struct space *space, const Enad__V1__Episode *episode,
                       struct pool *pool, struct episode_row *row, GError **error);

/* The caller frees it. */
struct fingerprint *trajectory_fingerprint(const struct space *space,
                                           const Enad__V1__Episode *episode);
