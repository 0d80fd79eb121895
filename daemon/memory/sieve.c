#include "daemon/memory/sieve.h"

struct sieve sieve_new(const struct memory *memory)
{
    const GPtrArray *segments = memory->segments;
    struct sieve sieve = {.first = segments->len ? segment_first_sequence(segments->pdata[0])
                                                 : memory->version.imprints + 1};
    sieve.count = memory->version.imprints + 1 - sieve.first;
    sieve.words = g_malloc0(sieve_bytes(sieve));
    return sieve;
}

struct sieve sieve_grown(const struct memory *memory, struct sieve old)
{
    struct sieve sieve = sieve_new(memory);
    g_assert(!old.words || old.first == sieve.first);
    if (old.words)
        memcpy(sieve.words, old.words, sieve_bytes(old));
    return sieve;
}

void sieve_add_moves(struct sieve sieve, const struct memory *memory, struct ids moves,
                     uint64_t after)
{
    for (uint32_t s = memory->segments->len;
         s-- > 0 && segment_last_sequence(memory->segments->pdata[s]) > after;) {
        const struct segment *segment = memory->segments->pdata[s];
        struct packed postings = segment->columns[COLUMN_POSTING];
        struct sequencer sequencer = segment_sequencer(segment);
        FOR_EACH_ID (move, moves)
            for (struct range range = segment_postings(segment, move); range.begin < range.end;
                 range.begin++)
                sieve_add(sieve, sequence_at(sequencer, packed_get(&postings, range.begin)));
    }
}

VECTORIZED uint64_t sieve_count(struct sieve sieve)
{
    uint64_t count = 0;
    for (size_t i = 0; i < sieve_bytes(sieve) / sizeof(uint64_t); i++)
        count += (uint64_t)__builtin_popcountll(sieve.words[i]);
    return count;
}

VECTORIZED void sieve_mask(struct sieve sieve, uint64_t first, uint64_t *restrict words,
                           uint32_t count)
{
    uint64_t offset = first - sieve.first;
    size_t covered = offset < sieve.count ? MIN(count, sieve.count / 64 + 1 - offset / 64) : 0;
    const uint64_t *restrict source = sieve.words + (covered ? offset / 64 : 0);
    for (size_t i = 0; i < covered; i++)
        words[i] &= source[i] >> (offset % 64) | source[i + 1] << 1 << (63 - offset % 64);
    memset(words + covered, 0, (count - covered) * sizeof(*words));
}
