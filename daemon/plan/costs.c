#include "daemon/plan/costs.h"

#include "daemon/base/scratch.h"
#include "daemon/memory/shortlist.h"
#include "daemon/plan/trips/trips.h"

enum {
    LARGE_CHANGE_STEPS = 1000,
    MAX_PREPARED_CONTEXTS = 8,
    /* A context is busy if a request has had it within so long. */
    BUSY_US = 30 * G_TIME_SPAN_MILLISECOND,
    /* Forgetting one episode in so many touches the samples of a good part of the actions. */
    SWEEPING_SHARE = 8 * SAMPLE_MAX,
};

struct pricing {
    const struct memory *memory;
    const struct costs *costs;
    int64_t depart_us;
};

static struct result *derive_estimates(const void *old, struct version then, const void *selection)
{
    /* Odd, and so never 0. */
    static atomic_uint last_stamp = 1;
    size_t bytes = old ? 0 : sample_most_bytes(((const struct selection *)selection)->memory);
    scratch_reserve(bytes);
    struct estimates *new =
        estimates_update(old, then, selection, atomic_fetch_add(&last_stamp, 2));
    scratch_release(bytes);
    return new ? result_new(new, new->bytes, (GDestroyNotify)estimates_free) : NULL;
}

static struct result *derive_prices(const void *old, G_GNUC_UNUSED struct version then,
                                    const void *data)
{
    const struct pricing *pricing = data;
    struct prices *prices =
        prices_update(old, &pricing->costs->knowledge, pricing->depart_us,
                      site_hour_of_week(&pricing->memory->site, pricing->depart_us));
    return result_new(prices, prices->bytes, (GDestroyNotify)prices_free);
}

static struct result *price_list_result(double *list, const struct pricing *pricing)
{
    return result_new(list, pricing->memory->topology->action_count * sizeof(*list), g_free);
}

static int64_t start_of_recent_episode(const struct memory *memory, uint32_t rank)
{
    g_autoptr(GArray) terms = shortlist_newest(memory, (struct episode_set){0}, rank);
    return terms->len ? g_array_index(terms, struct term, terms->len - 1).recency.start_us
                      : memory->version.newest_us;
}

static struct result *derive_trial_prices(G_GNUC_UNUSED const void *old,
                                          G_GNUC_UNUSED struct version then, const void *data)
{
    const struct pricing *pricing = data;
    const struct memory *memory = pricing->memory;
    struct arrivals arrivals = {memory->version.imprints, memory->version.newest_us,
                                start_of_recent_episode(memory, TRIAL_NEGLECT_EPISODES)};
    return price_list_result(
        prices_on_trial(pricing->costs->prices, &pricing->costs->knowledge, arrivals), pricing);
}

static struct result *derive_usual_prices(G_GNUC_UNUSED const void *old,
                                          G_GNUC_UNUSED struct version then, const void *data)
{
    const struct pricing *pricing = data;
    return price_list_result(prices_as_usual(pricing->costs->prices, &pricing->costs->knowledge),
                             pricing);
}

static const struct recipe ESTIMATES = {derive_estimates, .is_dear = true};
static const struct recipe PRICES = {derive_prices, .has_sources = true, .is_dear = true};
static const struct recipe TRIAL_PRICES = {derive_trial_prices, .has_sources = true};
static const struct recipe USUAL_PRICES = {derive_usual_prices, .has_sources = true};

static struct cache_key make_key(const struct workspace *workspace,
                                 const struct selection *selection, const struct recipe *recipe,
                                 const int64_t *departure)
{
    g_autoptr(GByteArray) bytes = g_byte_array_sized_new(128);
    g_autoptr(GByteArray) family = g_byte_array_new();
    selection_append_context_key(selection, bytes);
    selection_append_family_key(selection, family);
    /* The prices of another minute are a good start. */
    if (departure && *departure > INT64_MIN + 1 && !family->len)
        g_byte_array_append(family, bytes->data, bytes->len);
    if (departure)
        g_byte_array_append(bytes, (const uint8_t *)departure, sizeof(*departure));
    struct cache_key key = workspace_key(workspace, bytes, family);
    key.recipe = recipe;
    return key;
}

/* All contexts that differ only in `prefer` share the estimates of their active episodes. */
static const struct result *obtain_estimates(const struct workspace *workspace,
                                             struct selection selection, enum layer layer)
{
    selection.prefer.count = layer == LAYER_PREFERRED ? selection.prefer.count : 0;
    struct cache_key key = make_key(workspace, &selection, &ESTIMATES, NULL);
    selection = selection_of_key(selection.memory, key.bytes, workspace->pool);
    return workspace_obtain(workspace, key, (struct sources){0}, &selection);
}

static bool counts_trips(const struct workspace *workspace, const struct knowledge *knowledge,
                         int64_t depart_us, enum traffic_view view)
{
    const struct estimates *preferred = knowledge->layers[LAYER_PREFERRED];
    if (view == TRAFFIC_AS_USUAL || !(knowledge->layers[LAYER_ACTIVE]->queueing_count ||
                                      (preferred && preferred->queueing_count)))
        return false;
    return view == TRAFFIC_BY_TRIPS ||
           trips_any(workspace->trips, depart_us ? depart_us : workspace->now_us);
}

bool costs_obtain(const struct workspace *workspace, const struct selection *selection,
                  int64_t depart_us, enum traffic_view view, struct costs *costs)
{
    /* Prices hold for a whole minute, so that plans can share them. */
    int64_t minute_us = depart_us ? depart_us : workspace->now_us;
    minute_us -= (minute_us % G_TIME_SPAN_MINUTE + G_TIME_SPAN_MINUTE) % G_TIME_SPAN_MINUTE;
    *costs =
        (struct costs){{workspace->memory->topology, .trusts_map = !selection_is_hard(selection)},
                       .departure_key = depart_us ? minute_us : INT64_MIN};
    struct sources sources = {{[LAYER_COUNT] = (uint64_t)minute_us}};
    for (uint32_t layer = 0; layer < (selection->prefer.count ? LAYER_COUNT : 1); layer++) {
        const struct result *result = obtain_estimates(workspace, *selection, layer);
        if (!result)
            return false;
        costs->knowledge.layers[layer] = result->value;
        costs->members[layer] = costs->knowledge.layers[layer]->members;
        sources.of[layer] = result->serial;
    }
    costs->knowledge.counts_trips = counts_trips(workspace, &costs->knowledge, depart_us, view);
    /* No whole minute is odd. */
    costs->departure_key += costs->knowledge.counts_trips;
    costs->key = make_key(workspace, selection, &PRICES, &costs->departure_key);
    const struct result *prices = workspace_obtain(
        workspace, costs->key, sources, &(struct pricing){workspace->memory, costs, minute_us});
    costs->prices = prices ? prices->value : NULL;
    costs->serial = prices ? prices->serial : 0;
    return prices;
}

bool costs_allow_trial(const struct costs *costs, const struct memory *memory)
{
    return trial_is_open(
        (struct arrivals){memory->version.imprints, .newest_us = memory->version.newest_us},
        costs->prices->conditions.departure.time_us);
}

static const struct result *obtain_price_list(const struct workspace *workspace,
                                              const struct costs *costs,
                                              const struct recipe *recipe, uint64_t version)
{
    return workspace_obtain(
        workspace, (struct cache_key){recipe, costs->key.bytes, .length = costs->key.length},
        (struct sources){{costs->serial, version}},
        &(struct pricing){workspace->memory, .costs = costs});
}

const struct result *costs_on_trial(const struct workspace *workspace, const struct costs *costs)
{
    return obtain_price_list(workspace, costs, &TRIAL_PRICES, workspace->memory->version.number);
}

const struct result *costs_as_usual(const struct workspace *workspace, const struct costs *costs)
{
    return obtain_price_list(workspace, costs, &USUAL_PRICES, 0);
}

size_t costs_room_to_follow(struct cache *cache, const struct memory *last,
                            const struct memory *next)
{
    uint64_t gone = last->episode_count + (next->version.imprints - last->version.imprints) -
                    next->episode_count;
    return gone > last->episode_count / SWEEPING_SHARE
               ? cache_bytes(cache) + sample_most_bytes(next)
               : 0;
}

void costs_prepare(struct cache *cache, const struct memory *last, const struct memory *next)
{
    bool is_large = last->version.epoch != next->version.epoch ||
                    last->version.number < next->version.horizon ||
                    memory_has_forgotten_since(next, last->version.number) ||
                    next->step_count - last->step_count >= LARGE_CHANGE_STEPS;
    if (!is_large && next->step_count == last->step_count)
        return;
    g_autoptr(GPtrArray) keys = cache_list_in_use(
        cache, &ESTIMATES, is_large ? CACHE_IN_USE_US : BUSY_US, MAX_PREPARED_CONTEXTS);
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
