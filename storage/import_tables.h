/* What a later import must know of earlier ones: unfinished lines, and forgotten runs. */
#pragma once

#include "enad.pb-c.h"
#include "storage/sql.h"

struct unfinished_record {
    uint64_t episode_id;
    uint64_t log_bytes;
    uint64_t digest;
};

/* episode_table_delete deletes it again. */
void unfinished_table_insert(struct sql *sql, uint64_t sequence, uint64_t log_bytes,
                             uint64_t digest);
/* The latest first. */
Rows *unfinished_table_rows(struct sql *sql, uint32_t limit);
bool unfinished_table_next(struct sql *sql, Rows *rows, struct unfinished_record *record);

struct forgotten_run {
    uint64_t identity;
    uint64_t steps;
    uint64_t digest;
    /* NULL unless it came from a dated log. Borrowed, and not read back with the rest. */
    Enad__V1__ForgottenSteps *dated;
};

void forgotten_table_insert(struct sql *sql, struct forgotten_run run);
Rows *forgotten_table_rows(struct sql *sql, uint64_t identity);
bool forgotten_table_next(struct sql *sql, Rows *rows, struct forgotten_run *run);
bool forgotten_table_is_empty(struct sql *sql);
void forgotten_table_clear(struct sql *sql);

/* Those that share time with a span, from an ID on. IDs are at most INT64_MAX. */
Rows *forgotten_steps_rows(struct sql *sql, int64_t since_us, int64_t before_us, uint64_t first_id);
bool forgotten_steps_next(struct sql *sql, Rows *rows, uint64_t *id,
                          Enad__V1__ForgottenSteps *steps);
