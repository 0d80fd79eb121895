#include "daemon/memory/episode_set.h"

struct episode_set episode_set_new(const struct memory *memory)
{
    const GPtrArray *segments = memory->segments;
    struct episode_set set = {.first = segments->len ? segment_first_sequence(segments->pdata[0])
                                                     : memory->version.imprints + 1};
    set.first -= set.first % 64;
    set.count = memory->version.imprints + 1 - set.first;
    set.words = g_malloc0(episode_set_bytes(set));
    return set;
}

struct episode_set episode_set_grown(const struct memory *memory, struct episode_set old)
{
    struct episode_set set = episode_set_new(memory);
    /* The first episodes may have been forgotten in between. */
    uint64_t first = MAX(set.first, old.first);
    uint64_t end = old.first + old.count;
    if (old.words && first < end)
        memcpy(set.words + (first - set.first) / 64, old.words + (first - old.first) / 64,
               (end - first + 63) / 64 * sizeof(uint64_t));
    return set;
}

void episode_set_add_moves(struct episode_set set, const struct memory *memory, struct ids moves,
                           uint64_t after)
{
    for (uint32_t s = memory->segments->len;
         s-- > 0 && segment_last_sequence(memory->segments->pdata[s]) > after;) {
        const struct segment *segment = memory->segments->pdata[s];
        struct packed postings = segment->columns[COLUMN_POSTING];
        struct sequencer sequencer = segment_sequencer(segment);
        FOR_EACH_ID (move, moves)
            prefetch(packed_address(&postings, segment_postings(segment, move).begin));
        FOR_EACH_ID (move, moves)
            for (struct range range = segment_postings(segment, move); range.begin < range.end;
                 range.begin++)
                episode_set_add(set, sequence_at(sequencer, packed_get(&postings, range.begin)));
    }
}

uint64_t episode_set_next(struct episode_set set, uint64_t sequence)
{
    for (uint64_t bit = MAX(sequence, set.first) - set.first; bit < set.count;
         bit += 64 - bit % 64) {
        uint64_t rest = set.words[bit / 64] >> (bit % 64);
        if (rest)
            return set.first + bit + (uint64_t)__builtin_ctzll(rest);
    }
    return UINT64_MAX;
}
