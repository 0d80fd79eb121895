/* What each move means to one question, for reading episodes quickly. */
#pragma once

#include "daemon/memory/memory.h"

enum mark {
    MARK_GOAL = 1,
    /* It enters a closed node, or belongs to an avoided action. */
    MARK_BLOCKED = 2,
    /* Set only while the evidence for one action is read: its moves, and those into its end. */
    MARK_ACTION = 4,
    MARK_END = 8,
    /* It ends on the route that is being cited. */
    MARK_ROUTE = 16,
    /* It comes back to the node of the action that is being cited. */
    MARK_RETURN = 32,
};

struct marks {
    /* Per move. */
    uint8_t *of;
    struct ids goal_moves;
    /* A set. */
    struct ids blocked_moves;
};

static inline void marks_set(const struct marks *marks, struct ids moves, enum mark mark)
{
    FOR_EACH_ID (move, moves)
        marks->of[move] |= mark;
}

static inline void marks_unset(const struct marks *marks, struct ids moves, enum mark mark)
{
    FOR_EACH_ID (move, moves)
        marks->of[move] &= ~mark;
}

static inline struct marks marks_new(const struct topology *topology, struct ids goal_moves,
                                     struct ids blocked_moves, struct pool *pool)
{
    struct marks marks = {POOL_ZEROS(pool, uint8_t, topology->move_count), goal_moves,
                          blocked_moves};
    marks_set(&marks, goal_moves, MARK_GOAL);
    marks_set(&marks, blocked_moves, MARK_BLOCKED);
    return marks;
}

static inline bool passes_nothing_blocked(const struct marks *marks, struct episode episode)
{
    struct range range = marks->blocked_moves.count ? episode_moves(episode) : (struct range){0};
    for (uint32_t i = range.begin; i < range.end; i++)
        if (marks->of[episode_move_at(episode, i)] & MARK_BLOCKED)
            return false;
    return true;
}
