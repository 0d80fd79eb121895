/* Stores a batch of valid episodes, all or none, and recognises those stored before. */
#pragma once

#include "daemon/writer/writer.h"

/* Call within a transaction. A refused batch changes nothing.  */
bool imprint_batch(struct writer *writer, const Enad__V1__ImprintRequest *request,
                   struct pool *pool, Enad__V1__ImprintResponse *response, GError **error);

/* Likewise for another gateway's episode, whose ID must be free. Returns its sequence number, or 0.
 */
uint64_t imprint_copy(struct writer *writer, Enad__V1__Episode *episode, GError **error);
