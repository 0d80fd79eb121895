#include "daemon/memory/scan.h"

enum {
    WORD_BITS = 64,
    SEGMENT_WORDS = SEGMENT_MAX_EPISODES / WORD_BITS,
    MAX_PREFETCHED_LISTS = 8,
};

/* Each list lies elsewhere in memory, so they are asked for all at once: first where they are. */
static void prefetch_lists(const struct memory *memory, struct ids moves)
{
    struct segment *const *segments = (struct segment **)memory->segments->pdata;
    for (uint32_t i = 0; i < memory->segments->len; i++) {
        const struct packed *indexed = &segments[i]->columns[COLUMN_INDEXED_MOVE];
        FOR_EACH_ID (move, moves)
            prefetch(packed_address(&segments[i]->columns[COLUMN_FIRST_POSTING],
                                    MIN(move - indexed->base, indexed->count)));
    }
    for (uint32_t i = 0; i < memory->segments->len; i++) {
        const struct packed *postings = &segments[i]->columns[COLUMN_POSTING];
        FOR_EACH_ID (move, moves) {
            struct range list = segment_postings(segments[i], move);
            prefetch(packed_address(postings, list.begin));
            prefetch(packed_address(postings, (list.begin + list.end) / 2));
            prefetch(packed_address(postings, list.end));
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
    if (!filter.wanted && !filter.after && filter.moves.count <= MAX_PREFETCHED_LISTS)
        prefetch_lists(filter.memory, filter.moves);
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
static uint32_t merge_lists(const struct scan *scan, struct range window, uint16_t *out)
{
    const struct segment *segment = scan->segment;
    uint64_t words[SEGMENT_WORDS];
    /* Most words stay empty, so a second table says which do not. */
    uint64_t in_use[SEGMENT_WORDS / WORD_BITS] = {0};
    uint32_t word_count = (segment->episode_count + WORD_BITS - 1) / WORD_BITS;
    memset(words, 0, word_count * sizeof(*words));
    struct packed postings = segment->columns[COLUMN_POSTING];
    FOR_EACH_ID (move, scan->filter.moves) {
        for (struct range list = postings_within(segment, move, window); list.begin < list.end;
             list.begin++) {
            uint64_t index = packed_get(&postings, list.begin);
            words[index / WORD_BITS] |= (uint64_t)1 << (index % WORD_BITS);
            in_use[index / WORD_BITS / WORD_BITS] |= (uint64_t)1 << (index / WORD_BITS % WORD_BITS);
        }
    }
    uint32_t count = 0;
    for (uint32_t group = 0; group < G_N_ELEMENTS(in_use); group++) {
        for (; in_use[group]; in_use[group] &= in_use[group] - 1) {
            uint32_t word = group * WORD_BITS + (uint32_t)__builtin_ctzll(in_use[group]);
            for (uint64_t rest = words[word]; rest; rest &= rest - 1)
                out[count++] = (uint16_t)(word * WORD_BITS + (uint32_t)__builtin_ctzll(rest));
        }
    }
    return count;
}

/* Lists the window's episodes, but for any that the filter's set lacks. */
static uint32_t list_window(const struct scan *scan, struct range window, uint16_t *out)
{
    struct episode_set set = scan->filter.set;
    struct sequencer sequencer = segment_sequencer(scan->segment);
    uint64_t gaps =
        scan->segment->last_sequence - sequencer.first + 1 - scan->segment->episode_count;
    uint32_t count = 0;
    for (uint32_t index = window.begin; index < window.end; index++) {
        if (set.words) {
            uint64_t next = episode_set_next(set, sequence_at(sequencer, index));
            /* It lies at most as many places before this one as the segment has gaps. */
            uint64_t place = next - sequencer.first;
            uint32_t last = (uint32_t)MIN(place, window.end);
            uint32_t first = (uint32_t)CLAMP(place - MIN(place, gaps), index, last);
            index = sequencer.gappy ? packed_search(sequencer.gappy, first, last, next) : last;
        }
        out[count] = (uint16_t)index;
        count += index < window.end;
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
    uint32_t count =
        (filter->every_episode ? list_window : merge_lists)(scan, window, scan->merged);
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

/* No branch depends on an episode, so the processor fetches many at once. */
static void filter_pending(struct scan *scan, uint32_t room)
{
    const struct scan_filter filter = scan->filter;
    const struct segment *segment = scan->segment;
    const struct packed indexes = scan->indexes;
    const struct sequencer sequencer = segment_sequencer(segment);
    const struct episode_set *layers = filter.selection ? filter.selection->layers : NULL;
    const struct episode_set members = layers ? layers[filter.layer] : (struct episode_set){0};
    uint32_t found = scan->found;
    uint32_t end = scan->pending.end;
    scan->pending.end -= MIN(end - scan->pending.begin, room);
    while (end-- > scan->pending.end) {
        struct episode episode = {segment, (uint32_t)packed_get(&indexes, end)};
        uint64_t sequence = sequence_at(sequencer, episode.index);
        bool passes = !episode_is_forgotten(episode) &&
                      (!filter.set.words || episode_set_has(filter.set, sequence));
        if (members.words)
            passes &= episode_set_has(members, sequence);
        else if (filter.selection && passes)
            passes = selection_depth(filter.selection, episode) > filter.layer;
        scan->batch[found] = episode;
        found += passes;
    }
    scan->found = found;
}

/* Without this a plan at fleet size waits for memory several hundred times in a row. */
static void prefetch_batch(const struct scan *scan)
{
    enum column header = scan->filter.headers_only ? COLUMN_START : COLUMN_FIRST_MOVE;
    for (uint32_t i = 0; i < scan->found; i++)
        prefetch(packed_address(&scan->batch[i].segment->columns[header], scan->batch[i].index));
    for (uint32_t i = 0; i < scan->found && !scan->filter.headers_only; i++)
        episode_prefetch(scan->batch[i], COLUMN_MOVE);
}

bool scan_refill(struct scan *scan)
{
    uint32_t wanted = scan->filter.wanted ? MIN(scan->filter.wanted, SCAN_BATCH) : SCAN_BATCH;
    scan->taken = scan->found = 0;
    while (scan->found < wanted && find_pending(scan))
        filter_pending(scan, MIN(SCAN_BATCH - scan->found, WORD_BITS));
    prefetch_batch(scan);
    return scan->found > 0;
}

uint64_t scan_count_makers(const struct memory *memory, struct ids moves)
{
    uint64_t count = 0;
    for (uint32_t i = 0; i < memory->segments->len; i++) {
        FOR_EACH_ID (move, moves) {
            const struct segment *segment = memory->segments->pdata[i];
            struct range list = segment_postings(segment, move);
            count += list.end - list.begin;
            for (; segment->forgotten && list.begin < list.end; list.begin++)
                count -= episode_is_forgotten((struct episode){
                    segment, (uint32_t)segment_get(segment, COLUMN_POSTING, list.begin)});
        }
    }
    return count;
}
