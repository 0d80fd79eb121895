/* A set of episodes, as a bit per sequence number. It lets a scan pass over others unread. */
#pragma once

#include "daemon/memory/memory.h"

struct episode_set {
    /* NULL lets every episode through. */
    uint64_t *words;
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

uint64_t episode_set_count(struct episode_set set);

/* Clears the bits of the episodes that it lacks, where bit 0 is the sequence number `first`. */
void episode_set_mask(struct episode_set set, uint64_t first, uint64_t *words, uint32_t count);

static inline size_t episode_set_bytes(struct episode_set set)
{
    return (set.count / 64 + 2) * sizeof(uint64_t);
}

/* Both are of one epoch. */
static inline void episode_set_intersect(struct episode_set set, struct episode_set other)
{
    episode_set_mask(other, set.first, set.words,
                     (uint32_t)(episode_set_bytes(set) / sizeof(uint64_t)));
}

static inline void episode_set_add(struct episode_set set, uint64_t sequence)
{
    set.words[(sequence - set.first) / 64] |= (uint64_t)1 << ((sequence - set.first) % 64);
}

static inline void episode_set_remove(struct episode_set set, uint64_t sequence)
{
    set.words[(sequence - set.first) / 64] &= ~((uint64_t)1 << ((sequence - set.first) % 64));
}

static inline bool episode_set_has_bit(struct episode_set set, uint64_t bit)
{
    return set.words[bit / 64] >> (bit % 64) & 1;
}

static inline bool episode_set_has(struct episode_set set, uint64_t sequence)
{
    return episode_set_has_bit(set, MIN(sequence - set.first, set.count));
}
