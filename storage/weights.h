/* Keeps W on disk, so that a start need not read every episode. */
#pragma once

#include "storage/database.h"

/* Loads the stored segments and replays the episodes after them. */
void weights_load(struct database *database);

/* Stores the segments that have changed: all of them, or only up to the last full one. Call outside
 * a transaction. */
bool weights_save(struct database *database, bool all, GError **error);
