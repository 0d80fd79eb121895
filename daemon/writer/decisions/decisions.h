/* The decisions table, and the blocks that wait in memory for their turn, or for the disk. */
#pragma once

#include "daemon/writer/decisions/decision_search.h"
#include "daemon/writer/writer.h"

enum {
    /* A commit writes several pages however little it holds. To spare the flash, decisions are
     * stored only this often, unless so many bytes have gathered. */
    DECISIONS_INTERVAL_MS = 30 * 1000,
    DECISIONS_FULL_BYTES = 256 << 10,
};

struct decisions *decisions_load(struct sql *sql, uint64_t max_kept);
void decisions_free(struct decisions *decisions);

struct decisions_status {
    uint64_t kept;
    uint64_t max_kept;
    /* Of those kept, the ones that wait for the disk. */
    uint64_t held;
    uint64_t lost;
} decisions_status(const struct decisions *decisions);

/* The block waits in memory, and can be read from there. */
void decisions_append(struct decisions *decisions, const struct decision_block *block);
void decisions_end_transaction(struct decisions *decisions, bool committed);

/* When to store the waiting blocks, by the monotonic clock. INT64_MAX if there are none. */
int64_t decisions_due_us(const struct decisions *decisions);

/* Stores some of them, in a transaction of its own, and deletes the oldest beyond the bound. */
bool decisions_store_held(struct writer *writer);

bool decisions_read(struct writer *writer, uint64_t id, struct pool *pool,
                    struct past_decision *past, GError **error);

/* Holds up the writer for a few milliseconds at most. Returns whether there is more to search. */
bool decisions_search(struct writer *writer, struct decision_search *search);

/* Verifies every block, and returns the number of decisions. */
uint64_t decisions_check(struct writer *writer);
