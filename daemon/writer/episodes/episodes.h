/* Episodes to and from their table, and the index of their keys. */
#pragma once

#include "daemon/writer/episodes/clocks.h"
#include "daemon/writer/episodes/tidying.h"
#include "storage/episode_tables.h"

struct episodes {
    uint64_t next_id;
    uint64_t key_seed;
    /* NULL until the first key is looked up. */
    struct key_index *keys;
    /* The sequence number up to which the stored W covers them, and how many the start read beyond
     * it. */
    uint64_t last_in_stored_w;
    uint64_t replayed;
    struct wrong_clocks wrong_clocks;
    /* The broker's date less the monotonic clock, or 0 if it has not been seen. */
    int64_t broker_offset_us;
    struct tidying tidying;
};

struct episodes *episodes_new(struct sql *sql);
void episodes_free(struct episodes *episodes);

/* Fills in the row's key hash, and adds it to the table and to the transaction's draft. The episode
 * gives what a row lacks: the key, the author and the robot. */
void episodes_insert(struct writer *writer, struct episode_row *row,
                     const Enad__V1__Episode *episode);

/* A list of sequence numbers. */
static inline GArray *sequences_new(void)
{
    return g_array_new(false, false, sizeof(uint64_t));
}

/* Sorts it and drops repeats. */
void sequences_make_set(GArray *sequences);

/* Adds to such a list. Only replication gives several episodes one key. */
void episodes_with_key(struct writer *writer, const char *key, GArray *sequences);

/* Returns a sequence number, or 0. It also takes the former ID of just one episode. */
uint64_t episodes_find_id(struct writer *writer, uint64_t id);

/* Returns NULL after an SQL failure. */
/* Its nodes are keys. */
Enad__V1__Episode *episodes_read(struct writer *writer, uint64_t sequence, struct pool *pool);

/* Sets the episode's tags and rating. */
void episodes_describe_annotation(struct writer *writer, uint32_t annotation, struct pool *pool,
                                  Enad__V1__Episode *episode);

/* Adds the episodes after `sequence` to memory, and returns their number. */
uint64_t episodes_replay(struct writer *writer, uint64_t sequence);

/* The segments that the episodes in the range of a stored one make. A revised episode gets the
 * annotation that it has in `stored`, which may be an earlier one. */
GPtrArray *episodes_rebuild(struct writer *writer, const struct segment *stored);
