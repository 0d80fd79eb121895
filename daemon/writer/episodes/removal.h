/* Takes episodes out as part of a commit. W only marks them as forgotten: tidying.h does the rest.
 */
#pragma once

#include "daemon/writer/writer.h"

/* Call within a transaction. Deletes the rows of the episodes with these ascending sequence numbers
 * at once, and the episodes from memory with the commit. */
void removal_add(struct writer *writer, const uint64_t *sequences, size_t count);

/* Call after the commit, once memory has the transaction's other changes. */
void removal_finish(struct writer *writer, GArray *sequences);
