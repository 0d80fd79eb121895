/* Results derived from memory, shared between threads and bounded in bytes. Each is immutable and
 * exactly what a fresh computation gives, so the cache never changes an answer. */
#pragma once

#include "daemon/memory/memory.h"
#include "daemon/planner/effort.h"

/* The first member of anything cached. */
struct derived {
    /* Never repeats, so it can stand for the object after that is gone. */
    uint64_t serial;
    size_t bytes;
    /* Frees what the object points to. */
    GDestroyNotify clear;
};

/* Zeroed, with one reference. `clear` may be NULL. */
void *derived_new(size_t bytes, GDestroyNotify clear);
void *derived_ref(const void *derived);
void derived_unref(void *derived);

/* Returns a reference to the result for the current version, or NULL on giving up. `old` is the
 * result for version `then`, or NULL; it may be returned again if it still holds. */
typedef void *derive_fn(const void *old, struct version then, void *data);

/* A kind of result. */
struct recipe {
    derive_fn *derive;
    /* Optional, both or neither. A result that is not whole serves only the request that it was
     * derived for. The cache keeps a note in its place, which the next derivation gets as `old`. */
    bool (*is_whole)(const void *result);
    void *(*note)(const void *result);
    /* Optional: the cache grows, up to its ceiling, until this many of them would fit. */
    uint32_t room_for;
    /* It is kept only once it has been asked for twice. */
    bool rarely_recurs;
    /* For its size it is quickly derived again, so it is the first to make room. */
    bool is_cheap;
};

/* The last `min_results` new ones stay, and as many reused ones, cheap and not, however large. */
struct cache *cache_new(size_t max_bytes, uint32_t min_results);
void cache_set_ceiling(struct cache *cache, size_t bytes);
void cache_free(struct cache *cache);

struct cache_key {
    const struct recipe *recipe;
    const uint8_t *bytes;
    size_t length;
};

void *cache_obtain(struct cache *cache, struct cache_key key, struct version now,
                   const struct effort *effort, void *data);

/* References to the results of one kind that requests have used lately. */
GPtrArray *cache_list_in_use(struct cache *cache, const struct recipe *recipe, uint32_t max_count);
