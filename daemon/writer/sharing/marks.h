/* A mark is the latest word on one thing that can change, such as the map or a tag of an episode.
 * Of two marks on one thing, every gateway keeps the one of higher rank. */
#pragma once

#include "daemon/writer/sharing/ledger.h"
#include "storage/sharing/mark_table.h"

bool marks_outranks(struct rank a, struct rank b);

/* Stores a mark from elsewhere, unless it is outranked. */
bool marks_merge(struct writer *writer, uint64_t origin, const Mark *mark);

/* Stores one of this gateway's, above any that it knows. */
void marks_add(struct writer *writer, Mark mark);
