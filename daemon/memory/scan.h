/* Walks columns of W: the episodes that made any of some moves, the last imprinted first. */
#pragma once

#include "daemon/memory/memory.h"

struct scan_filter {
    const struct memory *memory;
    struct ids moves;
    /* Whatever its moves. */
    bool every_episode;
    /* A hint: if there are any, the scan may leave out episodes that made none of these. */
    struct ids also;
    /* Only sequence numbers above `after`, and up to `through` unless that is 0. */
    uint64_t after;
    uint64_t through;
};

/* Large, so keep it on the stack and never zero it. */
struct scan {
    struct scan_filter filter;
    uint32_t segments_left;
    uint32_t matches_left;
    const struct segment *segment;
    uint16_t matches[SEGMENT_MAX_EPISODES];
};

void scan_begin(struct scan *scan, struct scan_filter filter);
bool scan_load_segment(struct scan *scan);

/* Skips what lies directly ahead, as far as it is known that none of it is newer than `recency`. */
void scan_skip_older(struct scan *scan, struct recency recency);

/* At most how many episodes the scan gives, and about how many moves they hold. */
struct scan_size {
    uint64_t episodes;
    uint64_t moves;
} scan_measure(struct scan_filter filter);

static inline bool scan_next(struct scan *scan, struct episode *episode)
{
    if (scan->matches_left == 0 && !scan_load_segment(scan))
        return false;
    *episode = (struct episode){scan->segment, scan->matches[--scan->matches_left]};

    /* Episodes lie far apart, so fetch ahead: first where one's moves are, then the moves. */
    enum {
        MOVES_AHEAD = 6,
        HEADER_AHEAD = 12
    };
    const struct packed *columns = scan->segment->columns;
    if (scan->matches_left >= HEADER_AHEAD) {
        uint32_t index = scan->matches[scan->matches_left - HEADER_AHEAD];
        __builtin_prefetch(packed_address(&columns[COLUMN_FIRST_MOVE], index));
        __builtin_prefetch(packed_address(&columns[COLUMN_ANNOTATION], index));
    }
    if (scan->matches_left >= MOVES_AHEAD) {
        struct episode ahead = {scan->segment, scan->matches[scan->matches_left - MOVES_AHEAD]};
        struct range moves = episode_moves(ahead);
        __builtin_prefetch(packed_address(&columns[COLUMN_MOVE], moves.begin));
        __builtin_prefetch(packed_address(&columns[COLUMN_MOVE], moves.end));
    }
    return true;
}
