/* Which changes brought each episode, its former IDs, and the trajectories that wait for an arena.
 * The schema calls an imprint a claim. */
#pragma once

#include "storage/sharing/change.h"

/* One of the three. */
struct change_record {
    uint64_t position;
    /* A stored episode, or 0. */
    uint64_t sequence;
    uint64_t digest;
    SharedImprint *waiting;
    Mark *mark;
};

void imprint_table_insert(struct sql *sql, struct change change, uint64_t sequence,
                          uint64_t digest);
/* 0 if there is no such episode. */
uint64_t imprint_table_digest(struct sql *sql, uint64_t sequence);
/* Appends the episodes with these digests, which it takes out of the set. It reads the whole table:
 * an index would cost each imprint a page. */
void imprint_table_search(struct sql *sql, GHashTable *digests, GArray *sequences);
/* Gives one episode the imprints and former IDs of another. */
void imprint_table_move(struct sql *sql, uint64_t from, uint64_t to);
/* With the episode's former IDs. Returns a new array of the changes. */
GArray *imprint_table_delete(struct sql *sql, uint64_t sequence);
/* Verifies that a database that has joined a site shares each of its episodes, and no other. */
void imprint_table_check(struct sql *sql);

/* Does nothing if it is the episode's present ID. */
void former_id_table_insert(struct sql *sql, uint64_t sequence, uint64_t id);
void former_id_table_list(struct sql *sql, uint64_t sequence, uint32_t most, GArray *ids);

void waiting_table_insert(struct sql *sql, uint64_t origin, const SharedImprint *imprint);
/* Deletes and returns the first after `change`, which becomes its own. NULL at the end. */
SharedImprint *waiting_table_take_next(struct sql *sql, struct change *change,
                                       ProtobufCAllocator *allocator);
/* Returns a new array of the changes. */
GArray *waiting_table_delete(struct sql *sql, uint64_t digest);
/* 0 if none waits. */
uint64_t waiting_table_any_digest(struct sql *sql);
uint64_t waiting_table_count_episodes(struct sql *sql);

/* The imprints and marks of a span, by position. There are no more than it has positions. */
Rows *change_table_rows(struct sql *sql, struct span span);
bool change_table_next(struct sql *sql, Rows *rows, ProtobufCAllocator *allocator,
                       struct change_record *record);
