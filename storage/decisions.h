/* The decisions table. Decisions are stored in blocks, which makes logging one nearly free. */
#pragma once

#include "storage/database.h"

/* Decisions with consecutive IDs, made under the same inhibitions. */
struct decision_block {
    uint64_t first_id;
    uint32_t count;
    uint64_t version;
    int64_t first_time_us;
    int64_t last_time_us;
    struct closures *closures;
    /* Each a uint32_t length and an encoded Decision. */
    GByteArray *records;
};

void decisions_load(struct database *database);

/* Call within a transaction. Deletes the oldest beyond the bound. */
void decisions_append(struct database *database, const struct decision_block *block);

/* Gives a decision and the inhibitions that it was made under. */
bool decisions_read(struct database *database, uint64_t id, struct arena *arena,
                    Enad__V1__Decision **decision, struct closures **closures, GError **error);

static inline uint64_t decisions_kept(const struct database *database)
{
    return MIN(database->decisions.next - database->decisions.first, database->max_decisions);
}
