/* The vote of every action toward some goals: how many episodes took it with success, and then
 * reached one without coming back to its node or passing anything blocked. */
#pragma once

#include "daemon/cost/node_vote.h"
#include "daemon/evidence/evidence.h"
#include "daemon/evidence/marks.h"

struct votes {
    struct vote_counts counts;
    GBytes *packed_counts;
    /* If many episodes visit the goals, it holds all that vote, and perhaps some that once did. */
    struct episode_set voters;
    /* The goal moves and the blocked moves that the counts allow for. */
    struct ids goal_moves;
    struct ids blocked_moves;
    struct window window;
    size_t bytes;
};

/* Takes in what has changed since `old` was counted at version `then`, perhaps for another window.
 * Returns NULL if nothing has. Without `old` it counts afresh. The result is the same either way.
 */
struct votes *votes_update(const struct votes *old, struct version then,
                           const struct selection *selection, const struct marks *marks);
void votes_free(struct votes *votes);

/* All the episodes of the filter that made one of its moves and then reached a goal, with nothing
 * blocked and none of `returns` in between. */
struct evidence votes_list(struct scan_filter filter, const struct marks *marks, struct ids returns,
                           struct pool *pool);
