/* A workspace with a cache of its own, so that what is derived in it pushes out nothing that the
 * robots use. */
#pragma once

#include "daemon/plan/workspace.h"

struct scratch {
    struct workspace workspace;
    struct pool pool;
};

static inline void scratch_open(struct scratch *scratch, const struct workspace *shared)
{
    enum {
        /* Enough for the stages of one plan, which are also a good start for the next. */
        KEPT_RESULTS = 6
    };
    *scratch = (struct scratch){.workspace = *shared};
    scratch->workspace.cache = cache_new(0, KEPT_RESULTS);
    scratch->workspace.mode = CACHE_INSIST;
    scratch->workspace.pool = &scratch->pool;
    scratch->workspace.results = results_new();
}

/* Lets go of all that was obtained or allocated in it. */
static inline void scratch_release(struct scratch *scratch)
{
    g_ptr_array_set_size(scratch->workspace.results, 0);
    pool_clear(&scratch->pool);
}

static inline void scratch_close(struct scratch *scratch)
{
    scratch_release(scratch);
    g_ptr_array_unref(scratch->workspace.results);
    cache_free(scratch->workspace.cache);
}
