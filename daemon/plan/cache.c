#include "daemon/plan/cache.h"

#include <stdatomic.h>

#include "daemon/base/hash.h"

enum {
    SLOT_OVERHEAD_BYTES = 128,
    /* A result that is fetched again this soon is probably still serving its first request. */
    SAME_REQUEST_US = 20 * 1000,
    /* Results on trial may always fill one part in so many. */
    TRIAL_SHARE = 4,
    /* There is always room for so many dear results. */
    MIN_DEAR_RESULTS = 8,
    /* And this many stay however large they are: one plan's, with their families. */
    KEPT_DEAR_RESULTS = 4,
    /* A dear result that is wanted again this soon after it had to go should have stayed. */
    REGRET_US = 5 * G_TIME_SPAN_MINUTE,
    REMEMBERED_EVICTIONS = 1 << 12,
};

struct edition {
    struct version version;
    struct sources sources;
    struct result *result;
};

struct tier {
    /* The most recently used first. */
    GQueue order;
    size_t bytes;
};

struct slot {
    struct cache_key key;
    struct edition latest;
    /* Kept while `latest` is ahead of what requests see. It mostly shares the other's memory. */
    struct edition previous;
    int64_t made_us;
    int64_t used_us;
    struct tier *tier;
    GList link;
    uint8_t key_bytes[];
};

/* Results that compete for the same room. */
struct section {
    /* A result is on trial until a second request uses it. Those go first, so that a client which
     * varies every request cannot push out what the others rely on. */
    struct tier on_trial;
    struct tier proven;
    /* The proven ones that have sources and are not dear. */
    struct tier cheap;
    size_t max_bytes;
    uint32_t min_results;
};

struct cache {
    GMutex lock;
    GHashTable *slots;
    /* Apart, so that no flood of new goals pushes out a context. */
    struct section dear;
    struct section others;
    /* Of dear results, by the hashes of their keys. */
    struct eviction {
        guint hash;
        int64_t time_us;
    } evictions[REMEMBERED_EVICTIONS];
    /* The keys of the dear results that are being made. */
    GQueue in_making;
    GCond made;
    size_t ceiling;
};

struct result *result_new(void *value, size_t bytes, GDestroyNotify free)
{
    static atomic_uint_fast64_t last_serial;
    struct result *result = g_atomic_rc_box_new(struct result);
    *result = (struct result){++last_serial, value, bytes, free};
    return result;
}

static void clear_result(void *data)
{
    const struct result *result = data;
    result->free(result->value);
}

void result_unref(struct result *result)
{
    if (result)
        g_atomic_rc_box_release_full(result, clear_result);
}

static guint hash_key(const void *data)
{
    const struct cache_key *key = data;
    return hash_bytes(key->bytes, key->length) + g_direct_hash(key->recipe);
}

static gboolean same_key(const void *left, const void *right)
{
    const struct cache_key *a = left;
    const struct cache_key *b = right;
    return a->recipe == b->recipe && a->length == b->length &&
           memcmp(a->bytes, b->bytes, a->length) == 0;
}

struct cache *cache_new(size_t max_bytes, uint32_t min_results)
{
    struct cache *cache = g_new0(struct cache, 1);
    g_mutex_init(&cache->lock);
    g_cond_init(&cache->made);
    cache->slots = g_hash_table_new(hash_key, same_key);
    cache->others = (struct section){.max_bytes = max_bytes, .min_results = min_results};
    cache->dear = (struct section){.max_bytes = max_bytes / 2,
                                   .min_results = MIN(min_results, KEPT_DEAR_RESULTS)};
    return cache;
}

void cache_set_ceiling(struct cache *cache, size_t bytes)
{
    cache->ceiling = bytes;
}

static size_t slot_bytes(const struct slot *slot)
{
    return sizeof(*slot) + SLOT_OVERHEAD_BYTES + slot->key.length + slot->latest.result->bytes;
}

static struct section *section_for(struct cache *cache, const struct recipe *recipe)
{
    return recipe->is_dear ? &cache->dear : &cache->others;
}

static void leave_tier(struct slot *slot)
{
    slot->tier->bytes -= slot_bytes(slot);
    g_queue_unlink(&slot->tier->order, &slot->link);
}

static void enter_tier(struct slot *slot, struct tier *tier)
{
    slot->tier = tier;
    tier->bytes += slot_bytes(slot);
    g_queue_push_head_link(&tier->order, &slot->link);
}

static void drop(struct cache *cache, struct slot *slot)
{
    guint hash = hash_key(&slot->key);
    if (slot->key.recipe->is_dear)
        cache->evictions[hash % REMEMBERED_EVICTIONS] =
            (struct eviction){hash, g_get_monotonic_time()};
    leave_tier(slot);
    g_hash_table_remove(cache->slots, slot);
    result_unref(slot->latest.result);
    result_unref(slot->previous.result);
    g_free(slot);
}

static struct slot *oldest_surplus(const struct section *section, const struct tier *tier)
{
    return tier->order.length > section->min_results ? tier->order.tail->data : NULL;
}

/* Cheap results give way to any other that is in use. */
static struct slot *weakest_proven(const struct section *section)
{
    struct slot *cheap = oldest_surplus(section, &section->cheap);
    struct slot *other = oldest_surplus(section, &section->proven);
    if (!cheap || !other)
        return cheap ? cheap : other;
    int64_t in_use_since_us = g_get_monotonic_time() - CACHE_IN_USE_US;
    return other->used_us < MIN(cheap->used_us, in_use_since_us) ? other : cheap;
}

static size_t held_bytes(const struct section *section)
{
    return section->on_trial.bytes + section->proven.bytes + section->cheap.bytes;
}

static void trim(struct cache *cache, const struct section *section)
{
    while (held_bytes(section) > section->max_bytes) {
        struct slot *proven = weakest_proven(section);
        struct slot *on_trial = oldest_surplus(section, &section->on_trial);
        if (proven && (!on_trial || section->on_trial.bytes < section->max_bytes / TRIAL_SHARE))
            drop(cache, proven);
        else if (on_trial)
            drop(cache, on_trial);
        else
            return;
    }
}

size_t cache_bytes(struct cache *cache)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&cache->lock);
    return held_bytes(&cache->dear) + held_bytes(&cache->others);
}

void cache_empty(struct cache *cache)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&cache->lock);
    g_autoptr(GList) slots = g_hash_table_get_keys(cache->slots);
    for (GList *link = slots; link; link = link->next)
        drop(cache, link->data);
    memset(cache->evictions, 0, sizeof(cache->evictions));
}

void cache_free(struct cache *cache)
{
    cache_empty(cache);
    g_hash_table_unref(cache->slots);
    g_cond_clear(&cache->made);
    g_mutex_clear(&cache->lock);
    g_free(cache);
}

/* The edition to start from, with a reference; its result is NULL if there is none. */
static struct edition fetch(struct cache *cache, const struct cache_key *key, struct version now,
                            bool ahead)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&cache->lock);
    struct slot *slot = g_hash_table_lookup(cache->slots, key);
    if (!slot)
        return (struct edition){0};
    if (!ahead) {
        int64_t now_us = g_get_monotonic_time();
        struct section *section = section_for(cache, key->recipe);
        bool proven = slot->tier != &section->on_trial || now_us - slot->made_us > SAME_REQUEST_US;
        slot->used_us = now_us;
        leave_tier(slot);
        enter_tier(slot, !proven                                             ? &section->on_trial
                         : key->recipe->has_sources && !key->recipe->is_dear ? &section->cheap
                                                                             : &section->proven);
    }
    if (slot->latest.version.number <= now.number)
        g_clear_pointer(&slot->previous.result, result_unref);
    struct edition edition = slot->previous.result ? slot->previous : slot->latest;
    edition.result = g_atomic_rc_box_acquire(edition.result);
    return edition;
}

static bool was_just_evicted(const struct cache *cache, const struct cache_key *key)
{
    guint hash = hash_key(key);
    struct eviction eviction = cache->evictions[hash % REMEMBERED_EVICTIONS];
    return eviction.hash == hash && g_get_monotonic_time() - eviction.time_us < REGRET_US;
}

static void add_slot(struct cache *cache, struct cache_key key, struct edition edition)
{
    struct slot *slot = g_malloc(sizeof(*slot) + key.length);
    *slot = (struct slot){key, edition, .link.data = slot};
    slot->made_us = slot->used_us = g_get_monotonic_time();
    slot->key.bytes = memcpy(slot->key_bytes, key.bytes, key.length);
    /* Only the slot that stands for a family keeps it. */
    slot->key.family = key.family == key.bytes ? slot->key.bytes : NULL;
    g_hash_table_add(cache->slots, slot);
    bool is_regretted = key.recipe->is_dear && was_just_evicted(cache, &key);
    struct section *section = section_for(cache, key.recipe);
    enter_tier(slot, is_regretted ? &section->proven : &section->on_trial);
    if (!key.recipe->is_dear)
        return;
    size_t bytes = edition.result->bytes;
    size_t wanted = is_regretted ? section->max_bytes + bytes : MIN_DEAR_RESULTS * bytes;
    section->max_bytes = MAX(section->max_bytes, MIN(wanted, cache->ceiling));
}

static void replace(struct slot *slot, struct edition edition, bool ahead)
{
    leave_tier(slot);
    result_unref(ahead ? slot->previous.result : slot->latest.result);
    if (ahead)
        slot->previous = slot->latest;
    slot->latest = edition;
    enter_tier(slot, slot->tier);
}

static void keep(struct cache *cache, struct cache_key key, struct edition edition, bool ahead)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&cache->lock);
    struct slot *slot = g_hash_table_lookup(cache->slots, &key);
    if (slot && slot->latest.version.number > edition.version.number)
        return;
    g_atomic_rc_box_acquire(edition.result);
    if (slot)
        replace(slot, edition, ahead);
    else
        add_slot(cache, key, edition);
    trim(cache, section_for(cache, key.recipe));
}

static bool is_current(struct edition edition, const struct cache_request *request)
{
    if (!edition.result || !request->key.recipe->has_sources)
        return edition.result && edition.version.number == request->version.number &&
               edition.version.sweeps == request->version.sweeps;
    return memcmp(&edition.sources, &request->sources, sizeof(edition.sources)) == 0;
}

static bool is_later(struct edition edition, const struct cache_request *request)
{
    return !request->key.recipe->has_sources && edition.version.number > request->version.number;
}

/* Returns a reference. */
static struct result *derive(struct edition old, const struct cache_request *request)
{
    const struct recipe *recipe = request->key.recipe;
    if (!old.result || is_later(old, request) || old.version.epoch != request->version.epoch ||
        (!recipe->has_sources && old.version.number < request->version.horizon))
        return recipe->derive(NULL, (struct version){0}, request->data);
    struct result *result = recipe->derive(old.result->value, old.version, request->data);
    return result ? result : g_atomic_rc_box_acquire(old.result);
}

static struct result *update(struct cache *cache, const struct cache_request *request)
{
    bool ahead = request->mode == CACHE_AHEAD;
    struct cache_key family = {request->key.recipe, request->key.family,
                               .length = request->key.family_length, .family = request->key.family};
    struct edition old = fetch(cache, &request->key, request->version, ahead);
    if (is_current(old, request))
        return old.result;
    if (!old.result && family.length && request->mode != CACHE_LOOK_UP)
        old = fetch(cache, &family, request->version, ahead);
    bool gives_up =
        request->mode == CACHE_LOOK_UP || (request->mode == CACHE_UPDATE && is_later(old, request));
    struct edition new = {request->version, request->sources,
                          gives_up ? NULL : derive(old, request)};
    result_unref(old.result);
    if (new.result)
        keep(cache, request->key, new, ahead);
    if (new.result && family.length)
        keep(cache, family, new, ahead);
    return new.result;
}

static int compare_keys(const void *left, const void *right)
{
    return !same_key(left, right);
}

/* A second thread waits for the first's result, and does not make it too. */
struct result *cache_obtain(struct cache *cache, struct cache_request request)
{
    if (!cache)
        return request.key.recipe->derive(NULL, (struct version){0}, request.data);
    if (!request.key.recipe->is_dear || request.mode == CACHE_LOOK_UP ||
        request.mode == CACHE_AHEAD)
        return update(cache, &request);
    GList link = {.data = &request.key};
    g_mutex_lock(&cache->lock);
    while (g_queue_find_custom(&cache->in_making, &request.key, compare_keys))
        g_cond_wait(&cache->made, &cache->lock);
    g_queue_push_tail_link(&cache->in_making, &link);
    g_mutex_unlock(&cache->lock);
    struct result *result = update(cache, &request);
    g_mutex_lock(&cache->lock);
    g_queue_unlink(&cache->in_making, &link);
    g_cond_broadcast(&cache->made);
    g_mutex_unlock(&cache->lock);
    return result;
}

GPtrArray *cache_list_in_use(struct cache *cache, const struct recipe *recipe, int64_t within_us,
                             uint32_t max_count)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&cache->lock);
    GPtrArray *keys = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    int64_t since_us = g_get_monotonic_time() - within_us;
    const struct section *section = section_for(cache, recipe);
    const struct tier *tiers[] = {&section->proven, &section->on_trial};
    for (size_t i = 0; i < G_N_ELEMENTS(tiers); i++) {
        for (GList *link = tiers[i]->order.head; link && keys->len < max_count; link = link->next) {
            const struct slot *slot = link->data;
            if (slot->key.recipe == recipe && !slot->key.family && slot->used_us >= since_us)
                g_ptr_array_add(keys, g_bytes_new(slot->key.bytes, slot->key.length));
        }
    }
    return keys;
}
