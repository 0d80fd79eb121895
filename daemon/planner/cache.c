#include "daemon/planner/cache.h"

#include <stdatomic.h>

#include "daemon/memory/hash.h"

enum {
    SLOT_OVERHEAD_BYTES = 128
};

struct slot {
    struct cache_key key;
    struct version version;
    struct derived *result;
    GList link;
    uint8_t key_bytes[];
};

struct cache {
    GMutex lock;
    GHashTable *slots;
    /* The most recently used first. */
    GQueue order;
    size_t bytes;
    size_t max_bytes;
    uint32_t min_results;
};

void *derived_new(size_t bytes, GDestroyNotify clear)
{
    static atomic_uint_fast64_t last_serial;
    struct derived *derived = g_atomic_rc_box_alloc0(bytes);
    *derived = (struct derived){++last_serial, bytes, clear};
    return derived;
}

void *derived_ref(const void *derived)
{
    return g_atomic_rc_box_acquire((void *)derived);
}

void derived_unref(void *derived)
{
    if (derived)
        g_atomic_rc_box_release_full(derived, ((struct derived *)derived)->clear);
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
    cache->slots = g_hash_table_new(hash_key, same_key);
    cache->max_bytes = max_bytes;
    cache->min_results = min_results;
    return cache;
}

static size_t slot_bytes(const struct slot *slot)
{
    return sizeof(*slot) + SLOT_OVERHEAD_BYTES + slot->key.length + slot->result->bytes;
}

static void drop(struct cache *cache, struct slot *slot)
{
    cache->bytes -= slot_bytes(slot);
    g_hash_table_remove(cache->slots, slot);
    g_queue_unlink(&cache->order, &slot->link);
    derived_unref(slot->result);
    g_free(slot);
}

void cache_free(struct cache *cache)
{
    while (cache->order.tail)
        drop(cache, cache->order.tail->data);
    g_hash_table_unref(cache->slots);
    g_mutex_clear(&cache->lock);
    g_free(cache);
}

static struct derived *fetch(struct cache *cache, const struct cache_key *key,
                             struct version *version)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&cache->lock);
    struct slot *slot = g_hash_table_lookup(cache->slots, key);
    if (!slot)
        return NULL;
    g_queue_unlink(&cache->order, &slot->link);
    g_queue_push_head_link(&cache->order, &slot->link);
    *version = slot->version;
    return derived_ref(slot->result);
}

static void keep(struct cache *cache, struct cache_key key, struct version version,
                 struct derived *result)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&cache->lock);
    struct slot *slot = g_hash_table_lookup(cache->slots, &key);
    if (slot && slot->version.number > version.number)
        return;
    if (slot)
        drop(cache, slot);
    slot = g_malloc(sizeof(*slot) + key.length);
    *slot = (struct slot){key, version, derived_ref(result), {.data = slot}};
    slot->key.bytes = memcpy(slot->key_bytes, key.bytes, key.length);
    g_hash_table_add(cache->slots, slot);
    g_queue_push_head_link(&cache->order, &slot->link);
    cache->bytes += slot_bytes(slot);
    while (cache->bytes > cache->max_bytes && cache->order.length > cache->min_results)
        drop(cache, cache->order.tail->data);
}

void *cache_obtain(struct cache *cache, struct cache_key key, struct version now,
                   const struct effort *effort, void *data)
{
    struct version then = {0};
    struct derived *old = fetch(cache, &key, &then);
    if (old && then.number == now.number &&
        (!key.recipe->suffices || key.recipe->suffices(old, data)))
        return old;
    struct derived *result = NULL;
    if (then.number <= now.number && then.epoch == now.epoch)
        result = key.recipe->derive(old, then, data);
    else if (then.number <= now.number || effort->insists)
        result = key.recipe->derive(NULL, (struct version){0}, data);
    derived_unref(old);
    if (result)
        keep(cache, key, now, result);
    return result;
}
