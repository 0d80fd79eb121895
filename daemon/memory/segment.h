/* An immutable run of episodes with its part of W, by rows (each episode's moves) and by columns
 * (each move's episodes). Its bytes are the same in memory and in the database. */
#pragma once

#include <stdbool.h>

#include "daemon/base/ids.h"
#include "daemon/base/packed.h"

enum {
    /* So that a column entry takes two bytes. */
    SEGMENT_MAX_EPISODES = 1 << 16,
    /* A segment is closed once it has this many moves. */
    SEGMENT_FULL_MOVES = 1 << 21,
    /* Episodes per entry of COLUMN_NEWEST. */
    SEGMENT_NEWEST_STRIDE = 16,
};

enum column {
    /* Per episode. The sequence number counts imprints in this database, from 1. */
    COLUMN_SEQUENCE,
    COLUMN_ID,
    /* The start that is believed, and by how much the stated one is later. */
    COLUMN_START,
    COLUMN_CLOCK_ERROR,
    COLUMN_ANNOTATION,
    COLUMN_KEY_HASH,
    /* Where each episode's moves begin, and where the last one's end. */
    COLUMN_FIRST_MOVE,
    EPISODE_COLUMN_COUNT,
    /* Per move made. */
    COLUMN_MOVE = EPISODE_COLUMN_COUNT,
    COLUMN_DURATION,
    /* The distinct moves, and perhaps others, ascending; where each one's episodes begin; those
     * episodes. */
    COLUMN_INDEXED_MOVE,
    COLUMN_FIRST_POSTING,
    COLUMN_POSTING,
    /* The newest episode from the start of the segment to the end of each stride. */
    COLUMN_NEWEST,
    COLUMN_COUNT,
};

/* A duration is milliseconds plus 1, or: */
enum {
    UNTIMED = 0
};

static inline uint64_t milliseconds_of(uint64_t duration)
{
    return duration == UNTIMED ? 0 : duration - 1;
}

/* "Newest" means the latest start, then the largest ID. */
struct recency {
    int64_t start_us;
    uint64_t id;
};

struct segment {
    GBytes *bytes;
    /* If not NULL, COLUMN_ANNOTATION is here, and that in `bytes` is out of date. */
    GBytes *annotations;
    /* If not NULL, a bit for each episode that is forgotten, though the columns still have it. */
    uint64_t *forgotten;
    uint32_t forgotten_count;
    uint32_t forgotten_moves;
    /* With the forgotten. */
    uint32_t episode_count;
    /* The one field that changes, and for the writer alone: the database has these bytes. */
    bool stored;
    /* From the columns, but at hand. */
    uint64_t last_sequence;
    /* These two leave out the forgotten. */
    struct recency newest;
    int64_t earliest_us;
    /* How many moves between its first and its last the segment lacks. */
    uint32_t missing_moves;
    struct packed columns[COLUMN_COUNT];
};

struct episode {
    const struct segment *segment;
    uint32_t index;
};

/* From `begin` up to, and without, `end`. */
struct range {
    uint32_t begin;
    uint32_t end;
};

/* Takes `bytes` over. Returns NULL if they are not a segment. */
struct segment *segment_open(GBytes *bytes);
struct segment *segment_ref(struct segment *segment);
void segment_unref(struct segment *segment);

/* A segment that shares all else with this one. */
struct segment *segment_with_annotations(const struct segment *segment,
                                         const uint32_t *annotations);

/* The indexes of the episodes, not yet forgotten, that have any of these ascending sequence
 * numbers. */
GArray *segment_find_all(const struct segment *segment, const GArray *sequences);

/* The same segment, in which the episodes with these indexes are forgotten too. */
struct segment *segment_forget(const struct segment *segment, struct ids indexes);

static inline uint64_t segment_get(const struct segment *segment, enum column column, size_t index)
{
    return packed_get(&segment->columns[column], index);
}

static inline uint64_t segment_first_sequence(const struct segment *segment)
{
    return segment->columns[COLUMN_SEQUENCE].base;
}

static inline uint64_t segment_last_sequence(const struct segment *segment)
{
    return segment->last_sequence;
}

static inline uint32_t segment_move_count(const struct segment *segment)
{
    return segment->columns[COLUMN_MOVE].count;
}

static inline bool segment_is_full(const struct segment *segment)
{
    return segment->episode_count == SEGMENT_MAX_EPISODES ||
           segment_move_count(segment) >= SEGMENT_FULL_MOVES;
}

static inline bool episode_is_forgotten(struct episode episode)
{
    const uint64_t *bits = episode.segment->forgotten;
    return bits && bits[episode.index / 64] >> (episode.index % 64) & 1;
}

/* Moves on to the first episode from this one on that is not forgotten. Returns false at the end.
 */
static inline bool episode_find_kept(struct episode *episode)
{
    while (episode->index < episode->segment->episode_count && episode_is_forgotten(*episode))
        episode->index++;
    return episode->index < episode->segment->episode_count;
}

#define FOR_EACH_EPISODE(name, segment)                                                            \
    for (struct episode name = {(segment), 0}; episode_find_kept(&(name)); (name).index++)

static inline uint64_t episode_get(struct episode episode, enum column column)
{
    return segment_get(episode.segment, column, episode.index);
}

/* The episode's entries of COLUMN_MOVE and COLUMN_DURATION. */
static inline struct range episode_moves(struct episode episode)
{
    const struct packed *first = &episode.segment->columns[COLUMN_FIRST_MOVE];
    return (struct range){(uint32_t)packed_get(first, episode.index),
                          (uint32_t)packed_get(first, episode.index + 1)};
}

static inline uint32_t episode_move_at(struct episode episode, uint32_t position)
{
    return (uint32_t)segment_get(episode.segment, COLUMN_MOVE, position);
}

static inline struct recency episode_recency(struct episode episode)
{
    return (struct recency){(int64_t)episode_get(episode, COLUMN_START),
                            episode_get(episode, COLUMN_ID)};
}

static inline int64_t episode_stated_start(struct episode episode)
{
    return (int64_t)(episode_get(episode, COLUMN_START) + episode_get(episode, COLUMN_CLOCK_ERROR));
}

static inline bool is_newer(struct recency a, struct recency b)
{
    return a.start_us != b.start_us ? a.start_us > b.start_us : a.id > b.id;
}

/* The newest of the episodes up to this one, or of a few more. */
static inline struct recency segment_newest_through(const struct segment *segment, uint32_t index)
{
    uint64_t newest = segment_get(segment, COLUMN_NEWEST, index / SEGMENT_NEWEST_STRIDE);
    return episode_recency((struct episode){segment, (uint32_t)newest});
}

static inline struct recency segment_newest(const struct segment *segment)
{
    return segment->newest;
}

static inline int64_t segment_earliest_start(const struct segment *segment)
{
    return segment->earliest_us;
}

/* A large segment usually does, which puts each move at a known place in its index. */
static inline bool segment_has_every_move(const struct segment *segment)
{
    return segment->missing_moves == 0;
}

/* The entries of COLUMN_POSTING for one move. */
static inline struct range segment_postings(const struct segment *segment, uint32_t move)
{
    const struct packed *moves = &segment->columns[COLUMN_INDEXED_MOVE];
    uint32_t index = move - (uint32_t)moves->base;
    if (index >= moves->count + segment->missing_moves)
        return (struct range){0};
    if (!segment_has_every_move(segment)) {
        index = packed_search(moves, index - MIN(index, segment->missing_moves),
                              MIN(index, moves->count - 1), move);
        if (packed_get(moves, index) != move)
            return (struct range){0};
    }
    return (struct range){(uint32_t)segment_get(segment, COLUMN_FIRST_POSTING, index),
                          (uint32_t)segment_get(segment, COLUMN_FIRST_POSTING, index + 1)};
}

/* Gives sequence numbers without reading them, unless episodes have been forgotten. */
struct sequencer {
    uint64_t first;
    const struct packed *gappy;
};

static inline struct sequencer segment_sequencer(const struct segment *segment)
{
    uint64_t first = segment_first_sequence(segment);
    bool has_gaps = segment->last_sequence - first >= segment->episode_count;
    return (struct sequencer){first, has_gaps ? &segment->columns[COLUMN_SEQUENCE] : NULL};
}

static inline uint64_t sequence_at(struct sequencer sequencer, uint64_t index)
{
    return sequencer.gappy ? packed_get(sequencer.gappy, index) : sequencer.first + index;
}

/* Asks the processor for both ends of the episode's entries in a column. */
static inline void episode_prefetch(struct episode episode, enum column column)
{
    struct range moves = episode_moves(episode);
    prefetch(packed_address(&episode.segment->columns[column], moves.begin));
    prefetch(packed_address(&episode.segment->columns[column], moves.end - 1));
}
