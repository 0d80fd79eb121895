/* The decisions table, and the blocks that wait in memory while it cannot be written. */
#pragma once

#include "daemon/writer/decisions/decision_search.h"
#include "daemon/writer/writer.h"

void decisions_load(struct writer *writer);

/* Call within a transaction. Deletes the oldest beyond the bound. */
void decisions_append(struct writer *writer, const struct decision_block *block);

/* Stores a few of the waiting blocks, in a transaction of its own. */
bool decisions_store_held(struct writer *writer);
void decisions_drop_held(struct writer *writer);

bool decisions_read(struct writer *writer, uint64_t id, struct pool *pool,
                    struct past_decision *past, GError **error);

/* Holds up the writer for a few milliseconds at most. Returns whether there is more to search. */
bool decisions_search(struct writer *writer, struct decision_search *search);

/* Verifies every block, and returns the number of decisions. */
uint64_t decisions_check(struct writer *writer);

static inline uint64_t decisions_kept(const struct writer *writer)
{
    return MIN(writer->decisions.next - writer->decisions.first + writer->held_decisions,
               writer->max_decisions);
}
