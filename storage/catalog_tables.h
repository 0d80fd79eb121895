/* The numbered things that episodes are made of. */
#pragma once

#include "storage/sql.h"

/* In an order in which each refers only to those before it. */
enum catalog_table {
    CATALOG_NODES,
    CATALOG_ACTION_NAMES,
    CATALOG_TAGS,
    CATALOG_ANNOTATIONS,
    CATALOG_CODES,
    CATALOG_MOVES,
    CATALOG_TABLE_COUNT,
};

/* Each table uses some of the fields. */
struct catalog_record {
    uint32_t id;
    const char *name;
    /* An annotation's tags, or a code's bits. */
    struct id_list list;
    /* An annotation's. NAN if it has none. */
    double rating;
    /* A code's, or where a move starts. */
    uint32_t node;
    uint32_t action_name;
    uint32_t outcome;
};

/* By ID. */
Rows *catalog_table_rows(struct sql *sql, enum catalog_table table);
bool catalog_table_next(struct sql *sql, Rows *rows, ProtobufCAllocator *allocator,
                        struct catalog_record *record);
void catalog_table_insert(struct sql *sql, enum catalog_table table,
                          const struct catalog_record *record);

/* Those of all records add up to COUNTER_CATALOG_CHECKSUM. */
uint64_t catalog_table_checksum(enum catalog_table table, const struct catalog_record *record);

void catalog_table_delete(struct sql *sql, enum catalog_table table, uint32_t id);
