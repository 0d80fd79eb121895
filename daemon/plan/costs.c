#include "daemon/plan/costs.h"

enum {
    LARGE_CHANGE_STEPS = 1000,
    MAX_PREPARED_CONTEXTS = 8,
};

static struct result *derive_estimates(const void *old, struct version then, const void *selection)
{
    struct estimates *new = estimates_update(old, then, selection);
    return new ? result_new(new, new->bytes, (GDestroyNotify)estimates_free) : NULL;
}

/* They are too dear to build for each request, however large the site. */
static const struct recipe ESTIMATES = {derive_estimates, .room_for = 8};

struct pricing {
    const struct topology *topology;
    const struct estimates *estimates;
};

static struct result *derive_prices(G_GNUC_UNUSED const void *old,
                                    G_GNUC_UNUSED struct version then, const void *data)
{
    const struct pricing *pricing = data;
    struct prices *prices = prices_new(pricing->topology, pricing->estimates);
    return result_new(prices, prices->bytes, (GDestroyNotify)prices_free);
}

static const struct recipe PRICES = {derive_prices, .has_sources = true};

bool costs_obtain(const struct workspace *workspace, const struct selection *selection,
                  struct costs *costs)
{
    g_autoptr(GByteArray) bytes = g_byte_array_sized_new(128);
    selection_append_context_key(selection, bytes);
    struct selection context = selection_of_key(selection->memory, bytes->data, workspace->pool);
    struct cache_key key = {&ESTIMATES, bytes->data, bytes->len};
    const struct result *estimates =
        workspace_obtain(workspace, key, (struct sources){0}, &context);
    if (!estimates)
        return false;
    key.recipe = &PRICES;
    const struct result *prices =
        workspace_obtain(workspace, key, (struct sources){{estimates->serial}},
                         &(struct pricing){workspace->memory->topology, estimates->value});
    if (prices)
        *costs = (struct costs){estimates->value, prices->value, prices->serial};
    return prices;
}

void costs_prepare(struct cache *cache, const struct memory *last, const struct memory *next)
{
    if (last->version.epoch == next->version.epoch &&
        next->step_count - last->step_count < LARGE_CHANGE_STEPS)
        return;
    g_autoptr(GPtrArray) keys = cache_list_in_use(cache, &ESTIMATES, MAX_PREPARED_CONTEXTS);
    for (uint32_t i = 0; i < keys->len; i++) {
        struct pool pool = {0};
        struct cache_key key = {.recipe = &ESTIMATES};
        key.bytes = g_bytes_get_data(keys->pdata[i], &key.length);
        struct selection context = selection_of_key(next, key.bytes, &pool);
        result_unref(
            cache_obtain(cache, (struct cache_request){key, next->version, .mode = CACHE_AHEAD,
                                                       .data = &context}));
        pool_clear(&pool);
    }
}
