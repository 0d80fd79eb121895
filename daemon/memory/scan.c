#include "daemon/memory/scan.h"

enum {
    WORD_BITS = 64,
    SEGMENT_WORDS = SEGMENT_MAX_EPISODES / WORD_BITS,
    /* Reading an episode costs about as much as reading this many postings. */
    POSTINGS_PER_EPISODE = 16,
};

void scan_begin(struct scan *scan, struct scan_filter filter)
{
    scan->filter = filter;
    scan->segments_left = filter.memory->segments->len;
    scan->matches_left = 0;
}

/* The segment's episodes within the filter's sequence numbers. */
static struct range find_window(const struct segment *segment, const struct scan_filter *filter)
{
    const struct packed *sequence = &segment->columns[COLUMN_SEQUENCE];
    struct range window = {0, segment->episode_count};
    if (filter->after >= segment_first_sequence(segment))
        window.begin = packed_lower_bound(sequence, filter->after + 1);
    if (filter->through && filter->through < segment_last_sequence(segment))
        window.end = MAX(window.begin, packed_lower_bound(sequence, filter->through + 1));
    return window;
}

static uint32_t count_postings(const struct segment *segment, struct ids moves)
{
    uint32_t count = 0;
    FOR_EACH_ID (move, moves) {
        struct range postings = segment_postings(segment, move);
        count += postings.end - postings.begin;
    }
    return count;
}

static uint32_t word_count(const struct segment *segment)
{
    return (segment->episode_count + WORD_BITS - 1) / WORD_BITS;
}

static void mark_episodes(const struct segment *segment, struct ids moves, uint64_t *bits)
{
    memset(bits, 0, word_count(segment) * sizeof(*bits));
    struct packed column = segment->columns[COLUMN_POSTING];
    FOR_EACH_ID (move, moves) {
        struct range postings = segment_postings(segment, move);
        for (uint32_t i = postings.begin; i < postings.end; i++) {
            uint64_t index = packed_get(&column, i);
            bits[index / WORD_BITS] |= (uint64_t)1 << (index % WORD_BITS);
        }
    }
}

static uint32_t list_episodes(const struct segment *segment, const struct scan_filter *filter,
                              struct range window, uint16_t *out)
{
    struct ids moves = filter->moves;
    uint32_t count = 0;
    if (filter->every_episode) {
        for (uint32_t index = window.begin; index < window.end; index++)
            out[count++] = (uint16_t)index;
    } else if (moves.count == 1) {
        struct range postings = segment_postings(segment, moves.at[0]);
        for (uint32_t i = postings.begin; i < postings.end; i++)
            out[count++] = (uint16_t)segment_get(segment, COLUMN_POSTING, i);
    } else {
        uint64_t bits[SEGMENT_WORDS];
        mark_episodes(segment, moves, bits);
        for (uint32_t word = 0; word < word_count(segment); word++)
            for (uint64_t rest = bits[word]; rest; rest &= rest - 1)
                out[count++] = (uint16_t)(word * WORD_BITS + (uint32_t)__builtin_ctzll(rest));
    }
    while (count > 0 && out[count - 1] >= window.end)
        count--;
    uint32_t early = 0;
    while (early < count && out[early] < window.begin)
        early++;
    if (early)
        memmove(out, out + early, (count - early) * sizeof(*out));
    return count - early;
}

static uint32_t keep_those_with(const struct segment *segment, struct ids moves, uint16_t *matches,
                                uint32_t count)
{
    uint64_t worth = (uint64_t)count * POSTINGS_PER_EPISODE;
    if (!moves.count || moves.count > count || count_postings(segment, moves) > worth)
        return count;
    uint64_t bits[SEGMENT_WORDS];
    mark_episodes(segment, moves, bits);
    uint32_t kept = 0;
    for (uint32_t i = 0; i < count; i++) {
        uint16_t index = matches[i];
        matches[kept] = index;
        kept += bits[index / WORD_BITS] >> (index % WORD_BITS) & 1;
    }
    return kept;
}

bool scan_load_segment(struct scan *scan)
{
    const struct scan_filter *filter = &scan->filter;
    while (scan->segments_left > 0 && scan->matches_left == 0) {
        scan->segment = filter->memory->segments->pdata[--scan->segments_left];
        if (segment_last_sequence(scan->segment) <= filter->after)
            break;
        struct range window = find_window(scan->segment, filter);
        if (window.begin == window.end)
            continue;
        uint32_t count = list_episodes(scan->segment, filter, window, scan->matches);
        scan->matches_left = keep_those_with(scan->segment, filter->also, scan->matches, count);
    }
    return scan->matches_left > 0;
}

void scan_skip_older(struct scan *scan, struct recency recency)
{
    if (scan->matches_left > 0 &&
        is_newer(segment_newest_through(scan->segment, scan->matches[scan->matches_left - 1]),
                 recency))
        return;
    scan->matches_left = 0;
    for (; scan->segments_left > 0; scan->segments_left--) {
        const struct segment *next = scan->filter.memory->segments->pdata[scan->segments_left - 1];
        if (is_newer(segment_newest(next), recency))
            break;
    }
}

struct scan_size scan_measure(struct scan_filter filter)
{
    struct scan_size size = {0};
    for (uint32_t i = filter.memory->segments->len; i-- > 0;) {
        const struct segment *segment = filter.memory->segments->pdata[i];
        if (segment_last_sequence(segment) <= filter.after)
            break;
        struct range window = find_window(segment, &filter);
        uint64_t episodes = window.end - window.begin;
        if (!filter.every_episode && episodes > filter.moves.count)
            episodes = MIN(episodes, count_postings(segment, filter.moves));
        size.episodes += episodes;
        size.moves += episodes * segment_move_count(segment) / MAX(segment->episode_count, 1);
    }
    return size;
}
