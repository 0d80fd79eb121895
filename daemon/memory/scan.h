/* Walks columns of W: the episodes that made any of some moves, the last imprinted first.
 *
 * Episodes lie far apart in memory, so they are found a batch at a time and fetched together. */
#pragma once

#include "daemon/memory/episode_set.h"
#include "daemon/memory/selection.h"

struct scan_filter {
    const struct memory *memory;
    struct ids moves;
    /* Whatever its moves. */
    bool every_episode;
    /* Only those in the set, and in this layer of the selection if there is one. */
    struct episode_set set;
    const struct selection *selection;
    enum layer layer;
    /* Only sequence numbers above `after`, and up to `through` unless that is 0. */
    uint64_t after;
    uint64_t through;
    /* If not 0, about how many episodes will be taken before the scan is cut short. */
    uint32_t wanted;
    /* The moves of the episodes will not be read. */
    bool headers_only;
};

enum {
    SCAN_BATCH = 384
};

/* Large, so keep it on the stack and never zero it. */
struct scan {
    struct scan_filter filter;
    struct recency floor;
    uint32_t segments_left;
    const struct segment *segment;
    /* Indexes in the segment, of which those in `pending` have yet to be filtered. */
    struct packed indexes;
    struct range pending;
    uint32_t taken;
    uint32_t found;
    struct episode batch[SCAN_BATCH];
    uint16_t merged[SEGMENT_MAX_EPISODES + 4];
};

void scan_begin(struct scan *scan, struct scan_filter filter);

/* Replaces the batch. Returns false if no episode is left. */
bool scan_refill(struct scan *scan);

static inline bool scan_next(struct scan *scan, struct episode *episode)
{
    if (scan->taken == scan->found && !scan_refill(scan))
        return false;
    *episode = scan->batch[scan->taken++];
    return true;
}

/* Allows the scan to leave out episodes that are not newer than `recency`. */
static inline void scan_skip_older(struct scan *scan, struct recency recency)
{
    scan->floor = recency;
}

/* How many episodes made each of the moves, added up. */
uint64_t scan_count_makers(const struct memory *memory, struct ids moves);
