/* A set of episodes, as a bit per sequence number. It lets a scan pass over others unread. */
#pragma once

#include "daemon/memory/memory.h"

struct sieve {
    /* NULL lets every episode through. */
    uint64_t *words;
    uint64_t first;
    /* Later episodes are not in it. */
    uint64_t count;
};

/* An empty one, with room for the memory's episodes. The caller frees `words`. */
struct sieve sieve_new(const struct memory *memory);

/* The same, with the episodes of `old`, which is of an earlier version in the same epoch. */
struct sieve sieve_grown(const struct memory *memory, struct sieve old);

/* Adds the episodes that made any of the moves. It may leave out those up to sequence `after`. */
void sieve_add_moves(struct sieve sieve, const struct memory *memory, struct ids moves,
                     uint64_t after);

uint64_t sieve_count(struct sieve sieve);

/* Clears the bits of the episodes that it lacks, where bit 0 is the sequence number `first`. */
void sieve_mask(struct sieve sieve, uint64_t first, uint64_t *words, uint32_t count);

static inline size_t sieve_bytes(struct sieve sieve)
{
    return (sieve.count / 64 + 2) * sizeof(uint64_t);
}

/* Both are of one epoch. */
static inline void sieve_intersect(struct sieve sieve, struct sieve other)
{
    sieve_mask(other, sieve.first, sieve.words, (uint32_t)(sieve_bytes(sieve) / sizeof(uint64_t)));
}

static inline void sieve_add(struct sieve sieve, uint64_t sequence)
{
    sieve.words[(sequence - sieve.first) / 64] |= (uint64_t)1 << ((sequence - sieve.first) % 64);
}

static inline void sieve_remove(struct sieve sieve, uint64_t sequence)
{
    sieve.words[(sequence - sieve.first) / 64] &= ~((uint64_t)1 << ((sequence - sieve.first) % 64));
}

static inline bool sieve_has_bit(struct sieve sieve, uint64_t bit)
{
    return sieve.words[bit / 64] >> (bit % 64) & 1;
}

static inline bool sieve_has(struct sieve sieve, uint64_t sequence)
{
    return sieve_has_bit(sieve, MIN(sequence - sieve.first, sieve.count));
}
