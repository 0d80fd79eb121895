#include "daemon/planner/cache.h"

#include <stdatomic.h>

#include "daemon/memory/hash.h"

enum {
    SLOT_OVERHEAD_BYTES = 128,
    IN_USE_SECONDS = 5,
};

struct edition {
    struct version version;
    struct derived *result;
};

struct slot {
    struct cache_key key;
    struct edition latest;
    /* Kept while `latest` is ahead of what requests see. It mostly shares the other's memory. */
    struct edition previous;
    time_t used;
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
    size_t ceiling;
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

void cache_set_ceiling(struct cache *cache, size_t bytes)
{
    cache->ceiling = bytes;
}

static size_t slot_bytes(const struct slot *slot)
{
    return sizeof(*slot) + SLOT_OVERHEAD_BYTES + slot->key.length + slot->latest.result->bytes;
}

static void drop(struct cache *cache, struct slot *slot)
{
    cache->bytes -= slot_bytes(slot);
    g_hash_table_remove(cache->slots, slot);
    g_queue_unlink(&cache->order, &slot->link);
    derived_unref(slot->latest.result);
    derived_unref(slot->previous.result);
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

/* The edition to start from, with a reference; its result is NULL if there is none. */
static struct edition fetch(struct cache *cache, const struct cache_key *key, struct version now,
                            bool ahead)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&cache->lock);
    struct slot *slot = g_hash_table_lookup(cache->slots, key);
    if (!slot)
        return (struct edition){0};
    if (!ahead) {
        slot->used = time(NULL);
        g_queue_unlink(&cache->order, &slot->link);
        g_queue_push_head_link(&cache->order, &slot->link);
    }
    if (slot->latest.version.number <= now.number)
        g_clear_pointer(&slot->previous.result, derived_unref);
    struct edition edition = slot->previous.result ? slot->previous : slot->latest;
    edition.result = derived_ref(edition.result);
    return edition;
}

static struct slot *add_slot(struct cache *cache, struct cache_key key)
{
    struct slot *slot = g_malloc(sizeof(*slot) + key.length);
    *slot = (struct slot){key, .used = time(NULL), .link.data = slot};
    slot->key.bytes = memcpy(slot->key_bytes, key.bytes, key.length);
    g_hash_table_add(cache->slots, slot);
    g_queue_push_head_link(&cache->order, &slot->link);
    return slot;
}

static void keep(struct cache *cache, struct cache_key key, struct edition edition, bool ahead)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&cache->lock);
    struct slot *slot = g_hash_table_lookup(cache->slots, &key);
    if (slot && slot->latest.version.number > edition.version.number)
        return;
    cache->bytes -= slot ? slot_bytes(slot) : 0;
    slot = slot ? slot : add_slot(cache, key);
    derived_unref(ahead ? slot->previous.result : slot->latest.result);
    if (ahead)
        slot->previous = slot->latest;
    slot->latest = (struct edition){edition.version, derived_ref(edition.result)};
    cache->bytes += slot_bytes(slot);
    size_t room = MIN(key.recipe->room_for * edition.result->bytes, cache->ceiling);
    cache->max_bytes = MAX(cache->max_bytes, room);
    while (cache->bytes > cache->max_bytes && cache->order.length > cache->min_results)
        drop(cache, cache->order.tail->data);
}

void *cache_obtain(struct cache *cache, struct cache_key key, struct version now,
                   const struct effort *effort, void *data)
{
    struct edition old = fetch(cache, &key, now, effort->ahead);
    struct version then = old.version;
    if (old.result && then.number == now.number &&
        (!key.recipe->suffices || key.recipe->suffices(old.result, data)))
        return old.result;
    struct derived *result = NULL;
    if (then.number <= now.number && then.epoch == now.epoch)
        result = key.recipe->derive(old.result, then, data);
    else if (then.number <= now.number || effort->insists)
        result = key.recipe->derive(NULL, (struct version){0}, data);
    derived_unref(old.result);
    if (result)
        keep(cache, key, (struct edition){now, result}, effort->ahead);
    return result;
}

GPtrArray *cache_list_in_use(struct cache *cache, const struct recipe *recipe, uint32_t max_count)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&cache->lock);
    GPtrArray *results = g_ptr_array_new_with_free_func(derived_unref);
    time_t now = time(NULL);
    for (GList *link = cache->order.head; link && results->len < max_count; link = link->next) {
        const struct slot *slot = link->data;
        if (slot->key.recipe == recipe && llabs(now - slot->used) <= IN_USE_SECONDS)
            g_ptr_array_add(results, derived_ref(slot->latest.result));
    }
    return results;
}
