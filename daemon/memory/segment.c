#include "daemon/memory/segment.h"

struct segment *segment_open(GBytes *bytes)
{
    struct segment *segment = g_atomic_rc_box_new0(struct segment);
    segment->bytes = bytes;
    size_t length;
    const uint8_t *next = g_bytes_get_data(bytes, &length);
    const uint8_t *end = next ? next + length : NULL;
    for (int column = 0; column < COLUMN_COUNT && next; column++)
        next = packed_open(&segment->columns[column], next, end);
    segment->episode_count = segment->columns[COLUMN_SEQUENCE].count;
    if (next && next == end && segment->episode_count > 0 &&
        segment->episode_count <= SEGMENT_MAX_EPISODES)
        return segment;
    segment_unref(segment);
    return NULL;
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
}

void segment_unref(struct segment *segment)
{
    g_atomic_rc_box_release_full(segment, clear_segment);
}

struct segment *segment_with_annotations(const struct segment *segment, const uint32_t *annotations)
{
    struct segment *revised = g_atomic_rc_box_new(struct segment);
    *revised = *segment;
    g_bytes_ref(revised->bytes);
    GByteArray *out = g_byte_array_new();
    packed_append_u32(out, annotations, segment->episode_count);
    revised->annotations = packed_finish(out);
    size_t length;
    const uint8_t *start = g_bytes_get_data(revised->annotations, &length);
    packed_open(&revised->columns[COLUMN_ANNOTATION], start, start + length);
    return revised;
}

struct range segment_postings(const struct segment *segment, uint32_t move)
{
    const struct packed *moves = &segment->columns[COLUMN_INDEXED_MOVE];
    /* A large segment usually has every move, which puts each at a known place. */
    uint32_t index = move - (uint32_t)moves->base;
    if (index >= moves->count || packed_get(moves, index) != move) {
        index = packed_lower_bound(moves, move);
        if (index == moves->count || packed_get(moves, index) != move)
            return (struct range){0};
    }
    return (struct range){(uint32_t)segment_get(segment, COLUMN_FIRST_POSTING, index),
                          (uint32_t)segment_get(segment, COLUMN_FIRST_POSTING, index + 1)};
}
