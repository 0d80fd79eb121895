/* Shares episodes. Each imprint is a change that points to the episode's row, so that nothing is
 * stored twice. An episode that was imprinted at several gateways has several. */
#pragma once

#include "daemon/writer/sharing/marks.h"
#include "storage/sharing/imprint_tables.h"

/* Call all these within a transaction, in a database that has joined a site. */

/* Shares an episode of this gateway's, and returns whether marks have been waiting for it. */
bool shared_imprints_add(struct writer *writer, uint64_t sequence, const Enad__V1__Episode *episode,
                         uint64_t id);

/* Call before the episode is removed. The first is for one that is forgotten at this gateway. */
void shared_imprints_forget(struct writer *writer, uint64_t sequence, struct forgotten_run run);
void shared_imprints_drop(struct writer *writer, uint64_t sequence);

/* Takes in a valid imprint. If the episode has marks, its sequence number is added to `marked`. */
void shared_imprints_take(struct writer *writer, uint64_t origin, const SharedImprint *imprint,
                          GArray *marked);

/* Around a change of the arena: puts all trajectories aside, and takes in those that fit. */
void shared_imprints_set_trajectories_aside(struct writer *writer);
void shared_imprints_take_waiting(struct writer *writer, GArray *marked);
void shared_imprints_forget_waiting(struct writer *writer);

/* These need no transaction. */

/* The sequence number of the episode with this digest, if it has this ID or key; otherwise 0. */
uint64_t shared_imprints_find(struct writer *writer, uint64_t digest, uint64_t id, const char *key);
/* Without its position. NULL after an SQL failure. */
SharedImprint *shared_imprints_read(struct writer *writer, uint64_t sequence, uint64_t digest,
                                    struct pool *pool);
