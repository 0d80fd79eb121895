/* The directed vote of every action toward a request's goals. */
#pragma once

#include "daemon/planner/query.h"

struct votes {
    struct derived derived;
    /* Per action. Actions beyond the end have no votes. */
    struct packed counts[LAYER_COUNT];
    GBytes *bytes;
    /* If many episodes visit the goals, it holds all that vote, and perhaps some that once did. */
    struct episode_set voters;
    /* The nodes where an action has, or once had, enough votes to change prices. */
    struct ids contested_nodes;
    /* The blocked moves that the counts allow for. */
    struct ids blocked_moves;
};

struct votes *votes_obtain(const struct query *query);

static inline uint32_t vote_in(const struct packed *counts, uint32_t action)
{
    return action < counts->count ? (uint32_t)packed_get(counts, action) : 0;
}

static inline uint32_t votes_for(const struct votes *votes, enum layer layer, uint32_t action)
{
    return vote_in(&votes->counts[layer], action);
}

/* Reads an episode from its end, and stops at each move after which it reached a target without
 * passing anything blocked. */
struct approach {
    struct packed moves;
    struct range unread;
    const uint8_t *marks;
    bool reaches;
};

static inline struct approach approach_begin(struct episode episode, const uint8_t *marks)
{
    return (struct approach){episode.segment->columns[COLUMN_MOVE], episode_moves(episode), marks,
                             false};
}

static inline bool approach_next(struct approach *approach, uint32_t *move)
{
    while (--approach->unread.end > approach->unread.begin) {
        *move = (uint32_t)packed_get(&approach->moves, approach->unread.end);
        uint8_t mark = approach->marks[*move];
        if (mark & (MARK_GOAL | MARK_BLOCKED))
            approach->reaches = !(mark & MARK_BLOCKED);
        if (approach->reaches)
            return true;
    }
    return false;
}
