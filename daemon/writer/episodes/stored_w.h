/* Keeps W on disk, so that a start need not read every episode. */
#pragma once

#include "daemon/writer/writer.h"

/* Loads the stored segments and replays the episodes after them. Returns the number of
 * episodes. */
uint64_t stored_w_load(struct writer *writer);

/* Likewise, but builds each stored segment again from its episodes, compares them and keeps
 * neither. */
uint64_t stored_w_check(struct writer *writer);

/* Stores the segments that have changed: all of them, or only up to the last full one. Call outside
 * a transaction. */
bool stored_w_save(struct writer *writer, bool all, GError **error);

/* For tidying, within its transaction. The first deletes the rows that have since been merged
 * into segments not yet stored. The second stores a segment's remainder, or NULL, if the segment is
 * stored. */
void stored_w_drop_outdated(struct writer *writer);
void stored_w_replace(struct writer *writer, const struct segment *segment,
                      struct segment *remainder);
