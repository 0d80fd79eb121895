/* Shares re-tagging and forgetting. Call these within a transaction. */
#pragma once

#include "daemon/writer/sharing/marks.h"

/* Marks the difference between two annotations of an episode. */
void episode_marks_add(struct writer *writer, uint64_t sequence, uint32_t before, uint32_t after);

/* Finds the episodes of marks that have just been merged. Removes the forgotten, and adds
 * the sequence numbers of the others to `marked`. */
void episode_marks_follow(struct writer *writer, const GPtrArray *marks, GArray *marked);

/* Gives episodes the tags and rating that their marks make of those they were imprinted with. Call
 * them after the last removal. */
void episode_marks_retag(struct writer *writer, uint64_t sequence);
void episode_marks_retag_all(struct writer *writer, GArray *sequences);
