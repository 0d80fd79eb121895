/* The episodes table, and the index of its keys. */
#pragma once

#include "daemon/writer/episodes/new_episode.h"
#include "daemon/writer/writer.h"

/* Fills in the rows' key hashes, and adds them to the table and to the transaction's draft. */
void episodes_insert(struct writer *writer, struct new_episode *episodes, size_t count);

/* A list of sequence numbers. */
static inline GArray *sequences_new(void)
{
    return g_array_new(false, false, sizeof(uint64_t));
}

/* Sorts it and drops repeats. */
void sequences_make_set(GArray *sequences);

/* Asks the processor for what episodes_with_key will read. */
void episodes_prefetch_key(struct writer *writer, const char *key);

/* These add to such a list. Only replication gives an episode former IDs, or several one key. */
void episodes_with_key(struct writer *writer, const char *key, GArray *sequences);
void episodes_with_id(struct writer *writer, uint64_t id, GArray *sequences);

/* Both return a sequence number, or 0. The second also takes the former ID of just one episode. */
uint64_t episodes_find_own_id(struct writer *writer, uint64_t id);
uint64_t episodes_find_id(struct writer *writer, uint64_t id);

uint64_t episodes_id(struct writer *writer, uint64_t sequence);

/* Returns NULL after an SQL failure. */
Enad__V1__Episode *episodes_read(struct writer *writer, uint64_t sequence, struct pool *pool);

/* Sets the episode's tags and rating. */
void episodes_describe_annotation(struct writer *writer, uint32_t annotation, struct pool *pool,
                                  Enad__V1__Episode *episode);

/* Adds the episodes after `sequence` to memory, and returns their number. */
uint64_t episodes_replay(struct writer *writer, uint64_t sequence);

/* The segments that the episodes in the range of a stored one make. A revised episode gets the
 * annotation that it has in `stored`, which may be an earlier one. */
GPtrArray *episodes_rebuild(struct writer *writer, const struct segment *stored);
