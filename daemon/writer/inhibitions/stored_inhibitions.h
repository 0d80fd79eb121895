/* Keeps the inhibitions table in step with those in force, also after a time without the disk. */
#pragma once

#include "daemon/writer/writer.h"

struct inhibitions {
    /* For any thread. */
    _Atomic uint64_t next_id;
    /* Those in force are in the order of their dates, and not of their arrival. */
    bool are_sorted;
    /* Those in force are not those that the table says. */
    bool unstored;
    int64_t last_row;
    /* The rows of states that were made without the disk lie between these. */
    int64_t first_diskless_row;
    int64_t last_diskless_row;
    char *boot_id;
};

/* The clock of deadlines, in microseconds. */
int64_t time_since_boot(void);

void stored_inhibitions_load(struct writer *writer);
void stored_inhibitions_free(struct inhibitions *inhibitions);

/* The given rows, in force or not. */
struct closures *stored_inhibitions_read(struct writer *writer, struct number_list rows);

/* Call the rest within a transaction. */

/* Gives the state its row. */
void stored_inhibitions_add(struct writer *writer, struct inhibition *inhibition);
void stored_inhibitions_end(struct writer *writer, int64_t row, uint64_t version);

/* Brings the table in line with what has changed in memory alone. */
void stored_inhibitions_catch_up(struct writer *writer);

/* Adds those that were early, or began and ended without the disk, for a decision that was made
 * under them. */
void stored_inhibitions_add_missing(struct writer *writer, const struct closures *closures);

/* Deletes rows that had ended by `version`. */
void stored_inhibitions_prune(struct writer *writer, uint64_t version);
