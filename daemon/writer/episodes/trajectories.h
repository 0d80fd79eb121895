/* The arena, and the poses behind the episodes that were imprinted as trajectories. */
#pragma once

#include "daemon/writer/writer.h"

void trajectories_load(struct writer *writer);

/* Call these two within a transaction. */
bool trajectories_define_arena(struct writer *writer, const Enad__V1__Arena *definition,
                               GError **error);
void trajectories_insert(struct writer *writer, uint64_t sequence,
                         const Enad__V1__Episode *episode);

/* If the episode is a trajectory, puts its poses and their times in place of its nodes. */
void trajectories_restore(struct writer *writer, uint64_t sequence, struct pool *pool,
                          Enad__V1__Episode *episode);
