/* A row per state of an inhibition. Ended rows stay for as long as a decision may refer to them. */
#pragma once

#include "enad.pb-c.h"
#include "storage/sql.h"

struct inhibition_record {
    int64_t row;
    /* That of the inhibition's first state. */
    int64_t first_row;
    /* 0 if it does not expire. The deadline counts from the start of `boot`. */
    int64_t ttl_us;
    int64_t deadline_us;
    const char *boot;
    const Enad__V1__Inhibition *inhibition;
};

/* By their first rows. */
Rows *inhibition_table_rows_in_force(struct sql *sql);
/* In force or not. */
Rows *inhibition_table_row(struct sql *sql, int64_t row);
bool inhibition_table_next(struct sql *sql, Rows *rows, ProtobufCAllocator *allocator,
                           struct inhibition_record *record);

/* Appends their rows to an array of int64_t. */
void inhibition_table_list_in_force(struct sql *sql, GArray *rows);

/* The highest that there has ever been. */
int64_t inhibition_table_last_row(struct sql *sql);

/* Returns false, and changes nothing, if the row is there already. */
bool inhibition_table_insert(struct sql *sql, const struct inhibition_record *record);
void inhibition_table_end(struct sql *sql, int64_t row, uint64_t version, int64_t time_us);
/* Deletes the rows that had ended by this version, and before this time. */
void inhibition_table_prune(struct sql *sql, uint64_t version, int64_t time_us);
