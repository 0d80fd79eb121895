/* The decisions table, and the blocks that wait in memory while it cannot be written. */
#pragma once

#include "storage/database.h"
#include "storage/decision_search.h"

void decisions_load(struct database *database);

/* Call within a transaction. Deletes the oldest beyond the bound. */
void decisions_append(struct database *database, const struct decision_block *block);

/* Stores a few of the waiting blocks, in a transaction of its own. */
bool decisions_store_held(struct database *database);
void decisions_drop_held(struct database *database);

bool decisions_read(struct database *database, uint64_t id, struct pool *pool,
                    struct past_decision *past, GError **error);

/* Holds up the writer for a few milliseconds at most. Returns whether there is more to search. */
bool decisions_search(struct database *database, struct decision_search *search);

/* Verifies every block, and returns the number of decisions. */
uint64_t decisions_check(struct database *database);

static inline uint64_t decisions_kept(const struct database *database)
{
    return MIN(database->decisions.next - database->decisions.first + database->held_decisions,
               database->max_decisions);
}
