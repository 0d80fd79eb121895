/* The episodes table, and the index of its keys. */
#pragma once

#include "storage/database.h"

/* Reusable buffers for episodes_insert. */
struct episode_texts {
    GString *nodes;
    GString *actions;
    GString *microseconds;
};

/* Fills in the row's key hash, and adds it to the table and to the transaction's draft. */
void episodes_insert(struct database *database, struct episode_row *row,
                     const Enad__V1__Episode *episode, struct episode_texts texts);

/* Both return a sequence number, or 0. */
uint64_t episodes_find_key(struct database *database, const char *key);
uint64_t episodes_find_id(struct database *database, uint64_t id);

/* Returns NULL after an SQL failure. */
Enad__V1__Episode *episodes_read(struct database *database, uint64_t sequence, struct arena *arena);

/* Sets the episode's tags and rating. */
void episodes_describe_annotation(struct database *database, uint32_t annotation,
                                  struct arena *arena, Enad__V1__Episode *episode);

/* Adds the episodes after `sequence` to memory, and returns their number. */
uint64_t episodes_replay(struct database *database, uint64_t sequence);

/* The segments that the episodes in the range of a stored one make. A revised episode gets the
 * annotation that it has in `stored`, which may be an earlier one. */
GPtrArray *episodes_rebuild(struct database *database, const struct segment *stored);
