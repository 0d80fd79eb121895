/* A workspace with a cache of its own, so that what is derived in it pushes out nothing that the
 * robots use. */
#pragma once

#include "daemon/plan/workspace.h"

struct side_workspace {
    struct workspace workspace;
    struct pool pool;
};

static inline void side_workspace_open(struct side_workspace *side, const struct workspace *shared)
{
    enum {
        /* Enough for the stages of one plan, which are also a good start for the next. */
        KEPT_RESULTS = 6
    };
    *side = (struct side_workspace){.workspace = *shared};
    side->workspace.cache = cache_new(0, KEPT_RESULTS);
    side->workspace.mode = CACHE_INSIST;
    side->workspace.pool = &side->pool;
    side->workspace.results = results_new();
}

/* Lets go of all that was obtained or allocated in it. */
static inline void side_workspace_release(struct side_workspace *side)
{
    g_ptr_array_set_size(side->workspace.results, 0);
    pool_clear(&side->pool);
}

static inline void side_workspace_close(struct side_workspace *side)
{
    side_workspace_release(side);
    g_ptr_array_unref(side->workspace.results);
    cache_free(side->workspace.cache);
}
