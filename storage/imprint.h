/* Stores a batch of valid episodes, all or none, and recognises those stored before. */
#pragma once

#include "storage/database.h"
#include "storage/new_episode.h"

/* Call within a transaction. A refused batch changes nothing. `head_start` may be NULL. */
bool imprint(struct database *database, const Enad__V1__ImprintRequest *request,
             struct head_start *head_start, struct pool *pool, Enad__V1__ImprintResponse *response,
             GError **error);

/* Likewise for another gateway's episode, whose ID must be free. Returns its sequence number, or 0.
 */
uint64_t imprint_copy(struct database *database, Enad__V1__Episode *episode, GError **error);
