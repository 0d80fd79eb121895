/* A column of Q or W as a bit per episode, in whatever context. */
#pragma once

#include "daemon/planner/query.h"

struct bit_column {
    struct derived derived;
    struct episode_set episodes;
};

/* The episodes that made any of the moves. Returns a reference, or NULL on giving up. */
struct bit_column *column_obtain(const struct query *query, struct ids moves);

/* Whether the moves have so many episodes that their column is quicker to read than their lists. */
bool column_is_dense(const struct memory *memory, struct ids moves);
