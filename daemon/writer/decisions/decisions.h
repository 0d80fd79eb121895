/* The decisions table, and the blocks that wait in memory while it cannot be written. */
#pragma once

#include "daemon/writer/decisions/decision_search.h"
#include "daemon/writer/writer.h"

struct decisions *decisions_load(struct sql *sql, uint64_t max_kept);
void decisions_free(struct decisions *decisions);

struct decisions_status {
    uint64_t kept;
    uint64_t max_kept;
    /* Of those kept, the ones that wait for the disk. */
    uint64_t held;
    uint64_t lost;
} decisions_status(const struct decisions *decisions);

/* Call within a transaction. Deletes the oldest beyond the bound. */
void decisions_append(struct writer *writer, const struct decision_block *block);
void decisions_end_transaction(struct decisions *decisions, bool committed);

/* Stores a few of the waiting blocks, in a transaction of its own. */
bool decisions_store_held(struct writer *writer);

bool decisions_read(struct writer *writer, uint64_t id, struct pool *pool,
                    struct past_decision *past, GError **error);

/* Holds up the writer for a few milliseconds at most. Returns whether there is more to search. */
bool decisions_search(struct writer *writer, struct decision_search *search);

/* Verifies every block, and returns the number of decisions. */
uint64_t decisions_check(struct writer *writer);
