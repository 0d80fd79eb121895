/* Shares episodes. A claim points to the episode's row, so that nothing is stored twice. */
#pragma once

#include "storage/sharing/marks.h"

typedef Enad__Sharing__Claim Claim;

/* Call all these within a transaction, in a database that has joined a site. */

/* Claims an episode of this gateway's, and returns whether marks have been waiting for it. */
bool claims_add(struct database *database, uint64_t sequence, const Enad__V1__Episode *episode,
                uint64_t id);

/* Call before the episode is removed. The first is for one that is forgotten at this gateway. */
void claims_forget(struct database *database, uint64_t sequence);
void claims_drop(struct database *database, uint64_t sequence);

/* Takes in a valid claim. If the episode has marks, its sequence number is added to `marked`. */
void claims_take(struct database *database, uint64_t origin, const Claim *claim, GArray *marked);

/* Around a change of the arena: puts all trajectories aside, and takes in those that fit. */
void claims_set_trajectories_aside(struct database *database);
void claims_take_waiting(struct database *database, GArray *marked);
void claims_forget_waiting(struct database *database);

/* These need no transaction. */

uint64_t claims_count_waiting(struct database *database);

/* 0 if there is no such episode. */
uint64_t claims_digest(struct database *database, uint64_t sequence);
/* The sequence number of the episode with this digest, if it has this ID or key; otherwise 0. */
uint64_t claims_find(struct database *database, uint64_t digest, uint64_t id, const char *key);
/* Without its position. NULL after an SQL failure. */
Claim *claims_read(struct database *database, uint64_t sequence, uint64_t digest,
                   struct pool *pool);
