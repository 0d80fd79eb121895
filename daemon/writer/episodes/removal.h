/* Takes episodes out of W as part of a commit. */
#pragma once

#include "daemon/writer/writer.h"

/* Call within a transaction. Deletes the rows of the episodes with these ascending sequence numbers
 * at once, and the episodes from memory with the commit. None may have been revised in it. */
void removal_add(struct writer *writer, const uint64_t *sequences, size_t count);

/* For the commit. The first goes before it, and returns what the second needs after it. */
GArray *removal_prepare(struct writer *writer);
void removal_finish(struct working_copy *working, GArray *cuts);

/* Call after the commit, to leave no trace in the files. */
void removal_give_space_back(struct writer *writer);
