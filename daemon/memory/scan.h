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
    /* Only those in the episode set, and in this layer of the selection if there is one. */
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
    SCAN_BATCH = 384,
    /* The last word of postings may overfill it. */
    SCAN_ROOM = SCAN_BATCH + 64,
};

/* An episode's bytes in COLUMN_MOVE. */
struct extent {
    const uint8_t *begin;
    const uint8_t *end;
};

static inline struct extent episode_extent(struct episode episode)
{
    struct range range = episode_moves(episode);
    const struct packed *moves = &episode.segment->columns[COLUMN_MOVE];
    return (struct extent){packed_address(moves, range.begin), packed_address(moves, range.end)};
}

static inline void episode_prefetch_recency(struct episode episode)
{
    packed_prefetch(&episode.segment->columns[COLUMN_START], episode.index);
    packed_prefetch(&episode.segment->columns[COLUMN_ID], episode.index);
}

/* Large, so keep it on the stack and never zero it. */
struct scan {
    struct scan_filter filter;
    /* An episode must be in both. The second only thins out merged lists ahead of the judging. */
    struct episode_set sets[2];
    /* The first does not stand for the selection, which must judge each episode. */
    bool judges;
    struct recency floor;
    uint32_t segments_left;
    const struct segment *segment;
    /* Indexes in the segment, of which those in `pending` have yet to be filtered. */
    struct packed indexes;
    struct range pending;
    uint32_t taken;
    uint32_t found;
    struct episode batch[SCAN_ROOM];
    /* Unless `headers_only`. */
    struct extent moves[SCAN_ROOM];
    uint16_t merged[SEGMENT_MAX_EPISODES + 4];
};

/* Asks the processor for what a scan of these moves will read first. */
void scan_prefetch(const struct memory *memory, struct ids moves);

void scan_begin(struct scan *scan, struct scan_filter filter);

/* Replaces the batch. Returns false if no episode is left. */
bool scan_refill(struct scan *scan);

/* Allows the scan to leave out episodes that are not newer than `recency`. */
static inline void scan_skip_older(struct scan *scan, struct recency recency)
{
    scan->floor = recency;
}

/* About how many episodes the scan considers, and how many moves they hold. */
struct scan_size {
    uint64_t episodes;
    uint64_t moves;
} scan_measure(struct scan_filter filter);

/* Whether more than about one episode in `share` made any of the moves. */
static inline bool moves_are_common(const struct memory *memory, struct ids moves, uint32_t share)
{
    return scan_measure((struct scan_filter){memory, .moves = moves}).episodes * share >
           memory->episode_count;
}

static inline bool scan_next(struct scan *scan, struct episode *episode)
{
    if (scan->taken == scan->found && !scan_refill(scan))
        return false;
    *episode = scan->batch[scan->taken++];
    return true;
}
