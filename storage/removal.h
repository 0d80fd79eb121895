/* Takes episodes out of W as part of a commit. */
#pragma once

#include "storage/database.h"

/* Call within a transaction. Deletes the rows of the episodes with these ascending sequence numbers
 * at once, and the episodes from memory with the commit. None may have been revised in it. */
void removal_add(struct database *database, const uint64_t *sequences, size_t count);

/* For the commit. The first goes before it, and returns what the second needs after it. */
GArray *removal_prepare(struct database *database);
void removal_finish(struct head *head, GArray *cuts);

/* Call after the commit, to leave no trace in the files. */
void removal_give_space_back(struct database *database);
