#include "daemon/memory/scan.h"

enum {
    WORD_BITS = 64,
    SEGMENT_WORDS = SEGMENT_MAX_EPISODES / WORD_BITS,
    CACHE_LINE_BYTES = 64,
    MAX_PREFETCHED_SEGMENTS = 32,
};

/* Asks for the ends of the lists in the newest segments all at once, not one after another. */
static void prefetch_lists(const struct scan_filter *filter)
{
    const GPtrArray *segments = filter->memory->segments;
    for (uint32_t i = segments->len - MIN(segments->len, MAX_PREFETCHED_SEGMENTS);
         i < segments->len; i++) {
        const struct segment *segment = segments->pdata[i];
        FOR_EACH_ID (move, segment_has_every_move(segment) ? filter->moves : (struct ids){0}) {
            struct range list = segment_postings(segment, move);
            const uint8_t *end = packed_address(&segment->columns[COLUMN_POSTING], list.end);
            __builtin_prefetch(end);
            __builtin_prefetch(MAX(end - CACHE_LINE_BYTES,
                                   packed_address(&segment->columns[COLUMN_POSTING], list.begin)));
        }
    }
}

void scan_begin(struct scan *scan, struct scan_filter filter)
{
    scan->filter = filter;
    scan->floor = (struct recency){INT64_MIN, 0};
    scan->segments_left = filter.memory->segments->len;
    scan->pending = (struct range){0};
    scan->taken = scan->found = 0;
    if (!filter.wanted && !filter.after && filter.moves.count <= 8)
        prefetch_lists(&filter);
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

static struct range postings_within(const struct segment *segment, uint32_t move,
                                    struct range window)
{
    const struct packed *postings = &segment->columns[COLUMN_POSTING];
    struct range list = segment_postings(segment, move);
    if (window.begin > 0)
        list.begin = packed_search(postings, list.begin, list.end, window.begin);
    if (window.end < segment->episode_count)
        list.end = packed_search(postings, list.begin, list.end, window.end);
    return list;
}

/* Lists the episodes of several moves once each, in order. */
static uint32_t merge_lists(const struct segment *segment, const struct scan_filter *filter,
                            struct range window, uint16_t *out)
{
    /* The second level says which words are in use, so that the others need not be cleared or read.
     */
    uint64_t words[SEGMENT_WORDS];
    uint64_t used[SEGMENT_WORDS / WORD_BITS] = {0};
    struct packed postings = segment->columns[COLUMN_POSTING];
    struct sequencer sequencer = segment_sequencer(segment);
    struct sieve sieve = filter->sieve;
    FOR_EACH_ID (move, filter->moves) {
        for (struct range list = postings_within(segment, move, window); list.begin < list.end;
             list.begin++) {
            uint64_t index = packed_get(&postings, list.begin);
            if (sieve.words && !sieve_has(sieve, sequence_at(sequencer, index)))
                continue;
            uint64_t word = index / WORD_BITS;
            uint64_t in_use = used[word / WORD_BITS] >> (word % WORD_BITS) & 1;
            words[word] = (in_use ? words[word] : 0) | (uint64_t)1 << (index % WORD_BITS);
            used[word / WORD_BITS] |= (uint64_t)1 << (word % WORD_BITS);
        }
    }
    uint32_t count = 0;
    for (uint32_t group = 0; group < G_N_ELEMENTS(used); group++) {
        for (uint64_t in_use = used[group]; in_use; in_use &= in_use - 1) {
            uint32_t word = group * WORD_BITS + (uint32_t)__builtin_ctzll(in_use);
            for (uint64_t rest = words[word]; rest; rest &= rest - 1)
                out[count++] = (uint16_t)(word * WORD_BITS + (uint32_t)__builtin_ctzll(rest));
        }
    }
    return count;
}

static void open_segment(struct scan *scan)
{
    const struct scan_filter *filter = &scan->filter;
    const struct segment *segment = scan->segment;
    struct range window = find_window(segment, filter);
    if (!filter->every_episode && filter->moves.count == 1) {
        scan->indexes = segment->columns[COLUMN_POSTING];
        scan->pending = postings_within(segment, filter->moves.at[0], window);
        return;
    }
    uint32_t count = 0;
    if (filter->every_episode)
        for (uint32_t index = window.begin; index < window.end; index++)
            scan->merged[count++] = (uint16_t)index;
    else
        count = merge_lists(segment, filter, window, scan->merged);
    /* A column is read in whole words. */
    memset(scan->merged + count, 0, 4 * sizeof(uint16_t));
    scan->indexes =
        (struct packed){(const uint8_t *)scan->merged, 0, UINT16_MAX, sizeof(uint16_t), count};
    scan->pending = (struct range){0, count};
}

static bool has_floor(const struct scan *scan)
{
    return scan->floor.start_us != INT64_MIN;
}

static bool find_pending(struct scan *scan)
{
    if (scan->pending.begin < scan->pending.end &&
        (!has_floor(scan) ||
         is_newer(segment_newest_through(
                      scan->segment, (uint32_t)packed_get(&scan->indexes, scan->pending.end - 1)),
                  scan->floor)))
        return true;
    scan->pending = (struct range){0};
    while (scan->segments_left > 0 && scan->pending.begin == scan->pending.end) {
        scan->segment = scan->filter.memory->segments->pdata[--scan->segments_left];
        if (segment_last_sequence(scan->segment) <= scan->filter.after)
            scan->segments_left = 0;
        else if (is_newer(segment_newest(scan->segment), scan->floor))
            open_segment(scan);
    }
    return scan->pending.begin < scan->pending.end;
}

/* No branch here depends on an episode, so the processor fetches many of them at once. */
static void filter_pending(struct scan *scan, uint32_t count)
{
    const struct scan_filter *filter = &scan->filter;
    const struct segment *segment = scan->segment;
    struct packed source = scan->indexes;
    struct sequencer sequencer = segment_sequencer(segment);
    struct sieve sieve = filter->sieve;
    uint32_t indexes[SCAN_BATCH];
    uint32_t kept = 0;
    uint32_t end = scan->pending.end;
    scan->pending.end -= count;
    for (uint32_t i = 1; i <= count; i++) {
        indexes[kept] = (uint32_t)packed_get(&source, end - i);
        kept += !sieve.words || sieve_has(sieve, sequence_at(sequencer, indexes[kept]));
    }
    if (filter->selection)
        kept = selection_filter(filter->selection, filter->layer, segment, indexes, kept);
    for (uint32_t i = 0; i < kept; i++) {
        scan->batch[scan->found++] = (struct episode){segment, indexes[i]};
        __builtin_prefetch(packed_address(
            &segment->columns[filter->headers_only ? COLUMN_START : COLUMN_FIRST_MOVE],
            indexes[i]));
    }
}

bool scan_refill(struct scan *scan)
{
    uint32_t wanted = scan->filter.wanted ? MIN(scan->filter.wanted, SCAN_BATCH) : SCAN_BATCH;
    scan->taken = scan->found = 0;
    while (scan->found < wanted && find_pending(scan))
        filter_pending(scan,
                       MIN(scan->pending.end - scan->pending.begin, MIN(2 * wanted, SCAN_BATCH)));
    for (uint32_t i = 0; i < scan->found && !scan->filter.headers_only; i++) {
        const struct packed *column = &scan->batch[i].segment->columns[COLUMN_MOVE];
        struct range moves = episode_moves(scan->batch[i]);
        __builtin_prefetch(packed_address(column, moves.begin));
        __builtin_prefetch(packed_address(column, moves.end - 1));
    }
    return scan->found > 0;
}

struct scan_size scan_measure(struct scan_filter filter)
{
    const struct memory *memory = filter.memory;
    if (memory->episode_count == 0)
        return (struct scan_size){0};
    uint64_t episodes = MIN(memory->episode_count, memory->version.imprints - filter.after);
    /* One large segment stands for all. */
    const struct segment *sample = memory->largest_segment;
    uint64_t postings = filter.every_episode ? sample->episode_count : 0;
    FOR_EACH_ID (move, filter.every_episode ? (struct ids){0} : filter.moves) {
        struct range list = segment_postings(sample, move);
        postings += list.end - list.begin;
    }
    episodes = episodes * MIN(postings, sample->episode_count) / MAX(sample->episode_count, 1);
    return (struct scan_size){episodes,
                              episodes * (memory->step_count / memory->episode_count + 1)};
}
