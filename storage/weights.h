/* Keeps W on disk, so that a start need not read every episode. */
#pragma once

#include "storage/database.h"

/* Loads the stored segments and replays the episodes after them. Returns the number of
 * episodes. */
uint64_t weights_load(struct database *database);

/* Likewise, but builds each stored segment again from its episodes, compares them and keeps
 * neither. */
uint64_t weights_check(struct database *database);

/* Stores the segments that have changed: all of them, or only up to the last full one. Call outside
 * a transaction. */
bool weights_save(struct database *database, bool all, GError **error);

/* For forgetting, within its transaction. The first deletes the rows that have since been merged
 * into segments not yet stored. The second stores a segment's remainder, or NULL, if the segment is
 * stored. */
void weights_drop_outdated(struct database *database);
void weights_replace(struct database *database, const struct segment *segment,
                     struct segment *remainder);
