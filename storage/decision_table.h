/* The decision log: a row per block of decisions. Ordinals count the decisions of one database. */
#pragma once

#include "storage/sql.h"

struct block_header {
    uint64_t first_ordinal;
    uint64_t first_id;
    uint64_t count;
    uint64_t version;
    int64_t first_time_us;
    int64_t last_time_us;
    /* The size of its block_bytes. It is not read when a row is inserted. */
    uint64_t bytes;
};

/* As the schema describes them. */
struct block_bytes {
    ProtobufCBinaryData move_sets;
    ProtobufCBinaryData records;
};

struct block_contents {
    struct number_list inhibition_rows;
    struct block_bytes bytes;
};

/* The blocks that begin below an ordinal, the newest first. */
Rows *decision_table_rows(struct sql *sql, uint64_t below);
bool decision_table_next(struct sql *sql, Rows *rows, struct block_header *header);

/* These return whether there is such a block. */
bool decision_table_find_oldest(struct sql *sql, struct block_header *header);
bool decision_table_find_id(struct sql *sql, uint64_t id, struct block_header *header);
/* The bytes come from the allocator too. */
bool decision_table_read(struct sql *sql, uint64_t first_ordinal, ProtobufCAllocator *allocator,
                         struct block_contents *contents);

void decision_table_insert(struct sql *sql, struct block_header header,
                           struct block_contents contents);
void decision_table_delete(struct sql *sql, uint64_t first_ordinal);
