/* The stored segments of W, each known by the sequence number of its first episode. */
#pragma once

#include "storage/sql.h"

/* In order. */
Rows *segment_table_rows(struct sql *sql);
/* Returns a reference to the segment's bytes, or NULL at the end. */
GBytes *segment_table_next(struct sql *sql, Rows *rows);
void segment_table_insert(struct sql *sql, uint64_t first, uint64_t last, GBytes *bytes);
/* Those that begin in this inclusive range. */
void segment_table_delete(struct sql *sql, uint64_t first, uint64_t last);
uint64_t segment_table_count(struct sql *sql);

/* Like sql_damaged, but this damage needs no backup. */
void segment_table_damaged(struct sql *sql);

/* The ranges are inclusive. The second appends every sequence number in them, in order. */
void gap_table_insert(struct sql *sql, uint64_t first, uint64_t last);
void gap_table_list(struct sql *sql, GArray *sequences);
bool gap_table_is_empty(struct sql *sql);
void gap_table_clear(struct sql *sql);
