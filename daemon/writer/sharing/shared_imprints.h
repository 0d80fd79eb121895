/* Shares episodes. A claim points to the episode's row, so that nothing is stored twice. */
#pragma once

#include "daemon/writer/sharing/marks.h"

typedef Enad__Sharing__Claim Claim;

/* Call all these within a transaction, in a database that has joined a site. */

/* Claims an episode of this gateway's, and returns whether marks have been waiting for it. */
bool shared_imprints_add(struct writer *writer, uint64_t sequence, const Enad__V1__Episode *episode,
                         uint64_t id);

/* Call before the episode is removed. The first is for one that is forgotten at this gateway. */
void shared_imprints_forget(struct writer *writer, uint64_t sequence);
void shared_imprints_drop(struct writer *writer, uint64_t sequence);

/* Takes in a valid claim. If the episode has marks, its sequence number is added to `marked`. */
void shared_imprints_take(struct writer *writer, uint64_t origin, const Claim *claim,
                          GArray *marked);

/* Around a change of the arena: puts all trajectories aside, and takes in those that fit. */
void shared_imprints_set_trajectories_aside(struct writer *writer);
void shared_imprints_take_waiting(struct writer *writer, GArray *marked);
void shared_imprints_forget_waiting(struct writer *writer);

/* These need no transaction. */

uint64_t shared_imprints_count_waiting(struct writer *writer);

/* 0 if there is no such episode. */
uint64_t shared_imprints_digest(struct writer *writer, uint64_t sequence);
/* The sequence number of the episode with this digest, if it has this ID or key; otherwise 0. */
uint64_t shared_imprints_find(struct writer *writer, uint64_t digest, uint64_t id, const char *key);
/* Without its position. NULL after an SQL failure. */
Claim *shared_imprints_read(struct writer *writer, uint64_t sequence, uint64_t digest,
                            struct pool *pool);
