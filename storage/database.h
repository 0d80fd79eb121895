/* The database together with the memory that mirrors it. Only the writer thread uses it. */
#pragma once

#include "daemon/memory/head.h"
#include "storage/sql.h"

struct decision_bounds {
    /* The ordinals of the oldest kept and of the next. */
    uint64_t first;
    uint64_t next;
    uint64_t bytes;
    uint64_t blocks_deleted;
};

struct database {
    int lock_file;
    struct sql sql;
    uint64_t page_bytes;
    struct head head;
    /* The last version committed. */
    struct memory *memory;
    uint64_t next_episode_id;
    uint64_t next_inhibition_id;

    /* From hashes of keys to sequence numbers. NULL until the first key is looked up. */
    GHashTable *keys;
    uint64_t key_seed;
    char *boot_id;
    uint64_t max_decisions;
    struct decision_bounds decisions;
    /* The stored W covers the episodes up to this one. */
    uint64_t w_sequence;
    uint64_t episodes_replayed;

    /* The episodes of the open transaction. */
    struct draft *draft;
    struct decision_bounds decisions_before;
};

bool database_open(struct database *database, const char *path, uint64_t max_decisions,
                   GError **error);
void database_close(struct database *database);

/* Changes are made between these two, to the tables and to `head` alike. If any statement or the
 * commit fails, both are put back. Otherwise `memory` becomes the new version. */
void database_begin(struct database *database);
bool database_commit(struct database *database, GError **error);

/* Makes `memory` show the present state of `head`. */
void database_publish(struct database *database);
