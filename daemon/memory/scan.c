#include "daemon/memory/scan.h"

enum {
    WORD_BITS = 64,
    SEGMENT_WORDS = SEGMENT_MAX_EPISODES / WORD_BITS,
    CACHE_LINE_BYTES = 64,
    MAX_PREFETCHED_SEGMENTS = 32,
    PREFETCHED_LINES = 4,
    /* With no more postings, or episodes that pass, than these, sorting beats a table of bits. */
    MAX_SIFTED_POSTINGS = 1024,
    MAX_SORTED_EPISODES = 32,
    /* With more, every episode is assumed to be met. */
    MAX_MEASURED_MOVES = 256,
};

static uint32_t first_prefetched(const GPtrArray *segments)
{
    return segments->len - MIN(segments->len, MAX_PREFETCHED_SEGMENTS);
}

void scan_prefetch(const struct memory *memory, struct ids moves)
{
    const GPtrArray *segments = memory->segments;
    for (uint32_t i = first_prefetched(segments); i < segments->len; i++) {
        const struct packed *columns = ((const struct segment *)segments->pdata[i])->columns;
        const struct packed *indexed = &columns[COLUMN_INDEXED_MOVE];
        FOR_EACH_ID (move, moves)
            packed_prefetch(&columns[COLUMN_FIRST_POSTING],
                            MIN(move - indexed->base, indexed->count - 1));
    }
}

/* Asks for the ends of the lists in the newest segments all at once, not one after another. */
static void prefetch_lists(const struct scan_filter *filter)
{
    const GPtrArray *segments = filter->memory->segments;
    scan_prefetch(filter->memory, filter->moves);
    for (uint32_t i = first_prefetched(segments); i < segments->len; i++) {
        const struct segment *segment = segments->pdata[i];
        FOR_EACH_ID (move, segment_has_every_move(segment) ? filter->moves : (struct ids){0}) {
            struct range list = segment_postings(segment, move);
            const uint8_t *begin = packed_address(&segment->columns[COLUMN_POSTING], list.begin);
            const uint8_t *end =
                packed_address(&segment->columns[COLUMN_POSTING], list.end) + sizeof(uint32_t);
            for (int line = 0; line < PREFETCHED_LINES; line++)
                prefetch(end - MIN(line * CACHE_LINE_BYTES, end - begin));
        }
    }
}

void scan_begin(struct scan *scan, struct scan_filter filter)
{
    scan->filter = filter;
    const struct episode_set *layers = filter.selection ? filter.selection->layers : NULL;
    scan->sets[0] = filter.set.words ? filter.set
                    : layers         ? layers[filter.layer]
                                     : (struct episode_set){0};
    scan->sets[1] = filter.set.words && layers ? layers[filter.layer] : (struct episode_set){0};
    scan->judges = filter.selection && (!layers || filter.set.words);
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

/* A bit for each of up to 64 entries of a segment's indexes: whether its episode is in the
 * episode set. No branch depends on an episode, so the processor fetches many at once. */
static inline uint64_t sift(const struct segment *segment, struct packed indexes, struct range part,
                            struct episode_set set)
{
    struct sequencer sequencer = segment_sequencer(segment);
    uint64_t passed = 0;
    if (!set.words)
        return UINT64_MAX >> (WORD_BITS - (part.end - part.begin));
    if (indexes.width != sizeof(uint16_t) || sequencer.gappy ||
        segment_last_sequence(segment) - set.first >= set.count) {
        for (size_t i = part.end; i-- > part.begin;)
            passed =
                2 * passed + episode_set_has(set, sequence_at(sequencer, packed_get(&indexes, i)));
        return passed;
    }
    /* The usual case takes half the instructions. */
    uint64_t first_bit = sequencer.first - set.first + indexes.base;
#pragma GCC unroll 4
    for (size_t i = part.end; i-- > part.begin;)
        passed = 2 * passed +
                 episode_set_has_bit(set, first_bit + packed_offset(&indexes, i, sizeof(uint16_t)));
    return passed;
}

/* As merge_lists, where the filter's episode set leaves few. Returns false if it does not. */
VECTORIZED static bool sift_lists(const struct scan *scan, struct range window, uint16_t *out,
                                  uint32_t *count)
{
    struct packed postings = scan->segment->columns[COLUMN_POSTING];
    uint32_t passed[MAX_SIFTED_POSTINGS];
    uint32_t read = 0;
    uint32_t kept = 0;
    FOR_EACH_ID (move, scan->filter.moves) {
        struct range list = postings_within(scan->segment, move, window);
        if ((read += list.end - list.begin) >= MAX_SIFTED_POSTINGS || kept > MAX_SORTED_EPISODES)
            return false;
        for (; list.begin < list.end; list.begin += WORD_BITS) {
            struct range part = {list.begin, MIN(list.begin + WORD_BITS, list.end)};
            for (uint64_t bits = sift(scan->segment, postings, part, scan->filter.set); bits;
                 bits &= bits - 1)
                passed[kept++] =
                    (uint32_t)packed_get(&postings, part.begin + (uint32_t)__builtin_ctzll(bits));
        }
    }
    FOR_EACH_ID (index, ids_make_set(passed, kept))
        out[(*count)++] = (uint16_t)index;
    return true;
}

/* Lists the episodes of several moves once each, in order; or those of the whole segment that the
 * episode sets hold. */
VECTORIZED static uint32_t merge_lists(const struct scan *scan, struct range window, uint16_t *out)
{
    const struct segment *segment = scan->segment;
    uint64_t words[SEGMENT_WORDS + WORD_BITS];
    uint32_t word_count = (segment->episode_count + WORD_BITS - 1) / WORD_BITS;
    memset(words, scan->filter.every_episode ? UINT8_MAX : 0, word_count * sizeof(*words));
    memset(words + word_count, 0, WORD_BITS * sizeof(*words));
    words[word_count - 1] >>= word_count * WORD_BITS - segment->episode_count;
    struct packed postings = segment->columns[COLUMN_POSTING];
    FOR_EACH_ID (move, scan->filter.every_episode ? (struct ids){0} : scan->filter.moves) {
        for (struct range list = postings_within(segment, move, window); list.begin < list.end;
             list.begin++) {
            uint64_t index = packed_get(&postings, list.begin);
            words[index / WORD_BITS] |= (uint64_t)1 << (index % WORD_BITS);
        }
    }
    struct sequencer sequencer = segment_sequencer(segment);
    for (size_t i = 0; i < G_N_ELEMENTS(scan->sets); i++)
        if (scan->sets[i].words && !sequencer.gappy)
            episode_set_mask(scan->sets[i], sequencer.first, words, word_count);
    uint32_t count = 0;
    for (uint32_t first = 0; first < word_count; first += WORD_BITS) {
        /* Most words are empty, but which is hard to guess. */
        uint64_t in_use = 0;
        for (uint32_t i = 0; i < WORD_BITS; i++)
            in_use |= (uint64_t)(words[first + i] != 0) << i;
        for (; in_use; in_use &= in_use - 1) {
            uint32_t word = first + (uint32_t)__builtin_ctzll(in_use);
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
    bool is_whole = window.end - window.begin == segment->episode_count;
    if (!filter->every_episode) {
        if (!filter->set.words || !sift_lists(scan, window, scan->merged, &count))
            count = merge_lists(scan, window, scan->merged);
    } else if (filter->set.words && is_whole) {
        count = merge_lists(scan, window, scan->merged);
    } else {
        for (uint32_t index = window.begin; index < window.end; index++)
            scan->merged[count++] = (uint16_t)index;
    }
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

/* Drops those of the batch, from `first` on, that the selection does not admit. */
static void judge(struct scan *scan, uint32_t first)
{
    uint32_t kept = first;
    for (uint32_t i = first; i < scan->found; i++) {
        struct episode episode = scan->batch[kept] = scan->batch[i];
        kept += selection_depth(scan->filter.selection, episode) > scan->filter.layer;
    }
    scan->found = kept;
}

VECTORIZED static void filter_pending(struct scan *scan)
{
    const struct segment *segment = scan->segment;
    struct packed indexes = scan->indexes;
    struct range part = scan->pending;
    part.begin = scan->pending.end = part.end - MIN(part.end - part.begin, WORD_BITS);
    uint64_t passed = sift(segment, indexes, part, scan->sets[0]);
    uint32_t first = scan->found;
    scan->found += (uint32_t)__builtin_popcountll(passed);
    struct packed header =
        segment->columns[scan->filter.headers_only ? COLUMN_START : COLUMN_FIRST_MOVE];
    for (struct episode *next = scan->batch + scan->found; passed; passed &= passed - 1) {
        uint32_t index =
            (uint32_t)packed_get(&indexes, part.begin + (uint32_t)__builtin_ctzll(passed));
        *--next = (struct episode){segment, index};
        packed_prefetch(&header, index);
    }
    if (scan->judges)
        judge(scan, first);
}

/* A prefetch holds up what follows it until its page has been looked up. So they go in a loop of
 * their own, where a hundred can be under way. */
static void fetch_moves(struct scan *scan)
{
    struct extent *restrict extents = scan->moves;
    uint32_t count = scan->found;
    for (uint32_t i = 0; i < count; i++)
        extents[i] = episode_extent(scan->batch[i]);
    for (uint32_t i = 0; i < count; i++) {
        prefetch(extents[i].begin);
        prefetch(extents[i].end - 1);
    }
    for (uint32_t i = 0; i < count && scan->filter.wanted; i++)
        episode_prefetch_recency(scan->batch[i]);
}

bool scan_refill(struct scan *scan)
{
    uint32_t wanted = scan->filter.wanted ? MIN(scan->filter.wanted, SCAN_BATCH) : SCAN_BATCH;
    scan->taken = scan->found = 0;
    while (scan->found < wanted && find_pending(scan))
        filter_pending(scan);
    if (!scan->filter.headers_only)
        fetch_moves(scan);
    return scan->found > 0;
}

struct scan_size scan_measure(struct scan_filter filter)
{
    const GPtrArray *segments = filter.memory->segments;
    struct scan_size size = {0};
    for (uint32_t i = segments->len;
         i-- > 0 && segment_last_sequence(segments->pdata[i]) > filter.after;) {
        const struct segment *segment = segments->pdata[i];
        uint64_t episodes =
            MIN(segment->episode_count, segment_last_sequence(segment) - filter.after);
        uint64_t postings = 0;
        bool by_lists = !filter.every_episode && filter.moves.count <= MAX_MEASURED_MOVES;
        FOR_EACH_ID (move, by_lists ? filter.moves : (struct ids){0}) {
            struct range list = segment_postings(segment, move);
            postings += list.end - list.begin;
        }
        size.episodes += by_lists ? MIN(episodes, postings) : episodes + filter.moves.count;
    }
    size.moves =
        size.episodes * (filter.memory->step_count / MAX(filter.memory->episode_count, 1) + 1);
    return size;
}
