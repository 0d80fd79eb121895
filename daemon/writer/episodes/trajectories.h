/* Episodes that were imprinted as poses: what memory keeps of them, and the poses behind that. */
#pragma once

#include "daemon/writer/writer.h"

/* Call once the arena is loaded. */
void trajectories_load(struct writer *writer);

/* Sets the row's nodes to the waypoints that the trajectory passed, and its times to those between
 * them. The row's times are at first those between the poses. */
bool trajectories_trace(const struct space *space, const Enad__V1__Episode *episode,
                        struct pool *pool, struct episode_row *row, GError **error);

/* Call within a transaction. */
void trajectories_insert(struct writer *writer, uint64_t sequence,
                         const Enad__V1__Episode *episode);

/* If the episode is a trajectory, puts its poses and their times in place of its nodes. */
void trajectories_restore(struct writer *writer, uint64_t sequence, struct pool *pool,
                          Enad__V1__Episode *episode);
