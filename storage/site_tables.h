/* What there is one of at a site: its counters and name, map, arena, aliases and node attributes.
 */
#pragma once

#include "enad.pb-c.h"
#include "storage/sql.h"

/* The numbers in the one row of the site table. */
enum counter {
    COUNTER_VERSION,
    COUNTER_IMPRINTS,
    COUNTER_EPISODES,
    COUNTER_KEY_SEED,
    COUNTER_DECISION_BYTES,
    COUNTER_CATALOG_CHECKSUM,
    COUNTER_ALIASES_CHECKSUM,
    COUNTER_ATTRIBUTES_CHECKSUM,
    COUNTER_CLOCK,
    COUNTER_ON_TIME_BALANCE,
    COUNTER_ON_TIME_SINCE,
};

struct alias_record {
    uint32_t node;
    uint32_t new_node;
};

uint64_t site_table_get(struct sql *sql, enum counter counter);
void site_table_set(struct sql *sql, enum counter counter, uint64_t value);
/* Wraps around, so it can subtract too. */
void site_table_add(struct sql *sql, enum counter counter, uint64_t amount);

/* Of the site that the database has joined, or NULL. The caller frees it. */
char *site_table_name(struct sql *sql);
void site_table_set_name(struct sql *sql, const char *name);

/* Messages stored whole, at most one of each type. NULL if there is none. */
void *document_table_read(struct sql *sql, const ProtobufCMessageDescriptor *type,
                          ProtobufCAllocator *allocator);
void document_table_write(struct sql *sql, const ProtobufCMessage *message);
void document_table_delete(struct sql *sql, const ProtobufCMessageDescriptor *type);

Rows *alias_table_rows(struct sql *sql);
bool alias_table_next(struct sql *sql, Rows *rows, struct alias_record *alias);
void alias_table_insert(struct sql *sql, struct alias_record alias);
/* Returns whether there was one. */
bool alias_table_delete(struct sql *sql, uint32_t node);
void alias_table_delete_all(struct sql *sql);

/* By name, then by node. */
Rows *attribute_table_rows(struct sql *sql, uint64_t offset);
bool attribute_table_next(struct sql *sql, Rows *rows, Enad__V1__NodeAttribute *attribute);
void attribute_table_write(struct sql *sql, const Enad__V1__NodeAttribute *attribute);
/* Returns whether there was one. */
bool attribute_table_delete(struct sql *sql, const Enad__V1__NodeAttribute *attribute);
/* With that value. */
bool attribute_table_has(struct sql *sql, const Enad__V1__NodeAttribute *attribute);
int64_t attribute_table_count(struct sql *sql);
