#include "daemon/memory/segment.h"

#include <sys/mman.h>

enum {
    HUGE_PAGE_BYTES = 2 << 20,
    /* MADV_COLLAPSE, which Debian 12's headers lack. Before Linux 6.1 it comes about later. */
    ADVICE_COLLAPSE = 25,
};

/* A plan reads hundreds of episodes at random, and with small pages spends a fifth of its time on
 * finding them. */
static void ask_for_huge_pages(GBytes *bytes)
{
    size_t length;
    char *start = (char *)g_bytes_get_data(bytes, &length);
    size_t skipped = -(uintptr_t)start % HUGE_PAGE_BYTES;
    if (length < skipped + HUGE_PAGE_BYTES)
        return;
    length = (length - skipped) / HUGE_PAGE_BYTES * HUGE_PAGE_BYTES;
    if (madvise(start + skipped, length, MADV_HUGEPAGE) == 0)
        madvise(start + skipped, length, ADVICE_COLLAPSE);
}

struct segment *segment_open(GBytes *bytes)
{
    ask_for_huge_pages(bytes);
    struct segment *segment = g_atomic_rc_box_new0(struct segment);
    segment->bytes = bytes;
    size_t length;
    const uint8_t *next = g_bytes_get_data(bytes, &length);
    const uint8_t *end = next ? next + length : NULL;
    for (int column = 0; column < COLUMN_COUNT && next; column++)
        next = packed_open(&segment->columns[column], next, end);
    segment->episode_count = segment->columns[COLUMN_SEQUENCE].count;
    uint32_t count = segment->episode_count;
    const struct packed *moves = &segment->columns[COLUMN_INDEXED_MOVE];
    if (!next || next != end || count == 0 || count > SEGMENT_MAX_EPISODES || moves->count == 0) {
        segment_unref(segment);
        return NULL;
    }
    segment->last_sequence = segment_get(segment, COLUMN_SEQUENCE, count - 1);
    segment->newest = segment_newest_through(segment, count - 1);
    segment->earliest_us = (int64_t)segment->columns[COLUMN_START].base;
    segment->missing_moves =
        (uint32_t)(packed_get(moves, moves->count - 1) - moves->base) + 1 - moves->count;
    return segment;
}

struct segment *segment_ref(struct segment *segment)
{
    return g_atomic_rc_box_acquire(segment);
}

static void clear_segment(void *data)
{
    struct segment *segment = data;
    g_bytes_unref(segment->bytes);
    g_bytes_unref(segment->annotations);
    g_free(segment->forgotten);
}

void segment_unref(struct segment *segment)
{
    g_atomic_rc_box_release_full(segment, clear_segment);
}

static size_t forgotten_bytes(const struct segment *segment)
{
    return (segment->episode_count / 64 + 1) * sizeof(uint64_t);
}

static struct segment *copy_segment(const struct segment *segment)
{
    struct segment *copy = g_atomic_rc_box_new(struct segment);
    *copy = *segment;
    g_bytes_ref(copy->bytes);
    if (copy->annotations)
        g_bytes_ref(copy->annotations);
    copy->forgotten = g_memdup2(segment->forgotten, forgotten_bytes(segment));
    return copy;
}

GArray *segment_find_all(const struct segment *segment, const GArray *sequences)
{
    GArray *indexes = id_array_new();
    FOR_EACH_ELEMENT (const uint64_t, sequence, sequences) {
        if (*sequence < segment_first_sequence(segment) || *sequence > segment->last_sequence)
            continue;
        struct episode episode = {
            segment, packed_lower_bound(&segment->columns[COLUMN_SEQUENCE], *sequence)};
        if (episode_get(episode, COLUMN_SEQUENCE) == *sequence && !episode_is_forgotten(episode))
            id_array_add(indexes, episode.index);
    }
    return indexes;
}

struct segment *segment_forget(const struct segment *segment, struct ids indexes)
{
    struct segment *rest = copy_segment(segment);
    rest->forgotten = rest->forgotten ? rest->forgotten : g_malloc0(forgotten_bytes(segment));
    rest->forgotten_count += indexes.count;
    FOR_EACH_ID (index, indexes) {
        struct range moves = episode_moves((struct episode){segment, index});
        rest->forgotten[index / 64] |= (uint64_t)1 << (index % 64);
        rest->forgotten_moves += moves.end - moves.begin;
    }
    rest->newest = (struct recency){INT64_MIN, 0};
    rest->earliest_us = INT64_MAX;
    FOR_EACH_EPISODE (episode, rest) {
        struct recency recency = episode_recency(episode);
        rest->newest = is_newer(recency, rest->newest) ? recency : rest->newest;
        rest->earliest_us = MIN(rest->earliest_us, recency.start_us);
    }
    return rest;
}

struct segment *segment_with_annotations(const struct segment *segment, const uint32_t *annotations)
{
    struct segment *revised = copy_segment(segment);
    g_bytes_unref(revised->annotations);
    GByteArray *out = g_byte_array_new();
    packed_append_u32(out, annotations, segment->episode_count);
    revised->annotations = packed_finish(out);
    size_t length;
    const uint8_t *start = g_bytes_get_data(revised->annotations, &length);
    packed_open(&revised->columns[COLUMN_ANNOTATION], start, start + length);
    return revised;
}
