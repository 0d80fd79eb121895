/* A set of episodes, as a bit per sequence number. It lets a scan pass over others unread. */
#pragma once

#include "daemon/memory/memory.h"

struct episode_set {
    /* NULL lets every episode through. */
    uint64_t *words;
    /* A multiple of 64. */
    uint64_t first;
    /* Later episodes are not in it. */
    uint64_t count;
};

/* An empty one, with room for the memory's episodes. The caller frees `words`. */
struct episode_set episode_set_new(const struct memory *memory);

/* The same, with the episodes of `old`, which is of an earlier version in the same epoch. */
struct episode_set episode_set_grown(const struct memory *memory, struct episode_set old);

/* Adds the episodes that made any of the moves. It may leave out those up to sequence `after`. */
void episode_set_add_moves(struct episode_set set, const struct memory *memory, struct ids moves,
                           uint64_t after);

/* Its first sequence number from `sequence` on, or UINT64_MAX. */
uint64_t episode_set_next(struct episode_set set, uint64_t sequence);

static inline size_t episode_set_bytes(struct episode_set set)
{
    return (set.count / 64 + 2) * sizeof(uint64_t);
}

static inline void episode_set_add(struct episode_set set, uint64_t sequence)
{
    set.words[(sequence - set.first) / 64] |= (uint64_t)1 << ((sequence - set.first) % 64);
}

static inline void episode_set_remove(struct episode_set set, uint64_t sequence)
{
    if (sequence >= set.first)
        set.words[(sequence - set.first) / 64] &= ~((uint64_t)1 << ((sequence - set.first) % 64));
}

static inline bool episode_set_has(struct episode_set set, uint64_t sequence)
{
    uint64_t bit = MIN(sequence - set.first, set.count);
    return set.words[bit / 64] >> (bit % 64) & 1;
}
