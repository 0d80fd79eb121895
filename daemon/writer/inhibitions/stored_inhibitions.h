/* The inhibitions table: a row per state of an inhibition. Ended rows stay for as long as a
 * decision may refer to them. */
#pragma once

#include "daemon/writer/writer.h"

/* The clock of deadlines, in microseconds. */
int64_t time_since_boot(void);

void stored_inhibitions_load(struct writer *writer);

/* The given rows, in force or not. */
struct closures *stored_inhibitions_read(struct writer *writer, const int64_t *rows, size_t count);

/* Call the rest within a transaction. */

/* Gives the state its row. */
void stored_inhibitions_add(struct writer *writer, struct inhibition *inhibition);
void stored_inhibitions_end(struct writer *writer, int64_t row, uint64_t version);

/* Brings the table in line with what has changed in memory alone. */
void stored_inhibitions_catch_up(struct writer *writer);

/* Adds those that began and ended without the disk, for a decision that was made under them. */
void stored_inhibitions_add_missing(struct writer *writer, const struct closures *closures);

/* Deletes rows that had ended by `version`. */
void stored_inhibitions_prune(struct writer *writer, uint64_t version);
