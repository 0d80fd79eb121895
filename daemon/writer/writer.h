/* The database together with the memory that mirrors it. Only the writer thread uses it. */
#pragma once

#include "daemon/writer/episodes/key_index.h"
#include "daemon/writer/failure_log.h"
#include "daemon/writer/working_copy.h"
#include "storage/sql.h"

#define OUTCOME_UNKNOWN_PREFIX "outcome unknown: "

struct decision_bounds {
    /* The ordinals of the oldest kept and of the next. */
    uint64_t first;
    uint64_t next;
    uint64_t bytes;
    uint64_t blocks_deleted;
};

struct writer {
    int lock_file;
    struct sql sql;
    uint64_t page_bytes;
    struct working_copy working;
    /* The last version committed. */
    struct memory *memory;
    uint64_t next_episode_id;
    uint64_t next_inhibition_id;
    uint64_t catalog_checksum;
    struct failure_log failures;

    /* NULL unless the database has joined a site. */
    struct ledger *ledger;
    bool joining;

    int64_t last_inhibition_row;
    /* The inhibitions in force are not those that the table says. */
    bool inhibitions_unstored;
    /* The rows of states that were made without the disk lie between these. */
    int64_t first_diskless_row;
    int64_t last_diskless_row;
    /* Of struct decision_block, oldest first: those that wait for the disk. */
    GQueue held_blocks;
    uint64_t held_bytes;
    uint64_t held_decisions;
    uint64_t decisions_lost;

    /* NULL until the first key is looked up. */
    struct key_index *keys;
    uint64_t key_seed;
    char *boot_id;
    uint64_t max_decisions;
    struct decision_bounds decisions;
    /* The stored W covers the episodes up to this one. */
    uint64_t w_sequence;
    uint64_t episodes_replayed;

    /* The episodes of the open transaction, and the sequence numbers of those that it removes. */
    struct draft *draft;
    GArray *removed;
    struct decision_bounds decisions_before;
    int64_t changes_before;
    /* Set by a change that should be made again in memory alone if its commit fails. */
    bool needs_no_disk;
    /* It is being made so. */
    bool diskless;
};

bool writer_open(struct writer *writer, const char *path, uint64_t max_decisions, GError **error);
void writer_close(struct writer *writer);

/* Reads all that a start needs through `sql`. `load_weights` returns the number of episodes. */
void writer_load(struct writer *writer, uint64_t (*load_weights)(struct writer *writer));

/* Changes are made between these two, to the tables and to `head` alike. If any statement or the
 * commit fails, both are put back. Otherwise `memory` becomes the new version. */
void writer_begin(struct writer *writer);
bool writer_commit(struct writer *writer, GError **error);

/* Between these two, statements do nothing and changes are made to memory alone. */
void writer_begin_diskless(struct writer *writer);
void writer_end_diskless(struct writer *writer);

/* Makes `memory` show the present state of `head`. */
void database_publish(struct writer *writer);
