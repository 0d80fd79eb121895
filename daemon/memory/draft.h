/* Collects episodes, in sequence order, and turns them into segments. */
#pragma once

#include "daemon/memory/segment.h"

/* The episode columns of a segment, but for COLUMN_FIRST_MOVE. */
struct episode_header {
    int64_t of[COLUMN_FIRST_MOVE];
};

struct draft *draft_new(void);

/* Returns room for the episode's moves and durations, valid until the next call. */
struct draft_moves {
    uint32_t *moves;
    uint32_t *durations;
} draft_add(struct draft *draft, struct episode_header header, uint32_t move_count);

void draft_copy(struct draft *draft, struct episode episode);

/* Those of the segment's episodes that are not forgotten, or NULL. */
struct segment *draft_remainder(const struct segment *segment);

/* Frees the draft and returns its segments, perhaps none. All but the last are full. */
GPtrArray *draft_finish(struct draft *draft);

/* Roughly the memory that it takes to draft a segment again. */
static inline size_t draft_bytes_for(const struct segment *segment)
{
    return 4 * g_bytes_get_size(segment->bytes);
}
