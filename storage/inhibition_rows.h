/* The inhibitions table: a row per state of an inhibition. Ended rows stay for as long as a
 * decision may refer to them. */
#pragma once

#include "storage/database.h"

/* The clock of deadlines, in microseconds. */
int64_t time_since_boot(void);

void inhibition_rows_load(struct database *database);

/* The given rows, in force or not. */
struct closures *inhibition_rows_read(struct database *database, const int64_t *rows, size_t count);

/* Call the rest within a transaction. */

/* Gives the state its row. */
void inhibition_rows_add(struct database *database, struct inhibition *inhibition);
void inhibition_rows_end(struct database *database, int64_t row, uint64_t version);

/* Brings the table in line with what has changed in memory alone. */
void inhibition_rows_catch_up(struct database *database);

/* Adds those that began and ended without the disk, for a decision that was made under them. */
void inhibition_rows_add_missing(struct database *database, const struct closures *closures);

/* Deletes rows that had ended by `version`. */
void inhibition_rows_prune(struct database *database, uint64_t version);
