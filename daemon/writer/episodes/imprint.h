/* Stores a batch of valid episodes, all or none, and recognises those stored before. */
#pragma once

#include "daemon/writer/episodes/new_episode.h"
#include "daemon/writer/writer.h"

/* Call within a transaction. A refused batch changes nothing. `head_start` may be NULL. */
bool imprint_batch(struct writer *writer, const Enad__V1__ImprintRequest *request,
                   struct head_start *head_start, struct pool *pool,
                   Enad__V1__ImprintResponse *response, GError **error);

/* Likewise for another gateway's episode, whose ID must be free. Returns its sequence number, or 0.
 */
uint64_t imprint_copy(struct writer *writer, Enad__V1__Episode *episode, GError **error);
