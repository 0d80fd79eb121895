/* What one attempt at answering a request works with.
 *
 * A function here that returns false or NULL, and has set no error, has given up: the mode forbids
 * the work, or nobody waits for it. What it finished stays cached. */
#pragma once

#include <stdatomic.h>

#include "daemon/plan/cache.h"

/* What the daemon does where a request leaves it open. */
struct plan_settings {
    /* Unspecified for the cost rule. */
    Enad__V1__Rule default_rule;
    bool no_trials;
};

struct workspace {
    const struct memory *memory;
    struct cache *cache;
    /* CACHE_LOOK_UP on the event loop, where only what is quick may be done. */
    enum cache_mode mode;
    /* The answer lives here, and may point into the memory. */
    struct pool *pool;
    /* References to the cached results in use. See results_new. */
    GPtrArray *results;
    const atomic_bool *cancelled;
    /* For a request that this memory shows to be wrong. */
    GError **error;
    struct plan_settings settings;
    /* The departure of a request that gives none. */
    int64_t now_us;
    struct trips *trips;
};

static inline GPtrArray *results_new(void)
{
    return g_ptr_array_new_with_free_func((GDestroyNotify)result_unref);
}

static inline bool workspace_is_on_loop(const struct workspace *workspace)
{
    return workspace->mode == CACHE_LOOK_UP;
}

/* A copy in the pool, without a recipe. `family` may be empty. */
static inline struct cache_key workspace_key(const struct workspace *workspace,
                                             const GByteArray *bytes, const GByteArray *family)
{
    uint8_t *copy = pool_alloc(workspace->pool, bytes->len + family->len);
    memcpy(copy, bytes->data, bytes->len);
    if (family->len)
        memcpy(copy + bytes->len, family->data, family->len);
    return (struct cache_key){NULL, copy, bytes->len, copy + bytes->len, family->len};
}

/* The result stays in `results`. Only a dear one is worth starting over for. */
static inline const struct result *workspace_obtain(const struct workspace *workspace,
                                                    struct cache_key key, struct sources sources,
                                                    const void *data)
{
    bool insists = workspace->mode == CACHE_UPDATE && !key.recipe->is_dear;
    struct result *result = cache_obtain(
        workspace->cache, (struct cache_request){key, workspace->memory->version, sources,
                                                 insists ? CACHE_INSIST : workspace->mode, data});
    if (result)
        g_ptr_array_add(workspace->results, result);
    return result;
}
