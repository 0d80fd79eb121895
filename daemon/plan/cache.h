/* Results derived from memory, shared between threads and bounded in bytes. Each is immutable and
 * exactly what a fresh computation gives, so the cache never changes an answer. */
#pragma once

#include "daemon/memory/memory.h"

enum {
    /* A result is in use if a request has had it within so long. */
    CACHE_IN_USE_US = 5 * G_USEC_PER_SEC,
};

/* Reference-counted. */
struct result {
    /* Never repeats, so it can stand for the value after that is gone. */
    uint64_t serial;
    void *value;
    size_t bytes;
    GDestroyNotify free;
};

/* Takes the value over. */
struct result *result_new(void *value, size_t bytes, GDestroyNotify free);
void result_unref(struct result *result);

/* A kind of result. */
struct recipe {
    /* `old` is the value for version `then`, or NULL. Returns NULL if it still holds. */
    struct result *(*derive)(const void *old, struct version then, const void *data);
    /* It is made from other results, and holds as long as those sources are the same, whatever the
     * version. Its `old` may have been made from any others. */
    bool has_sources;
    /* It takes long to make. So only one thread makes it at a time, and such results have room of
     * their own, which grows up to the ceiling to hold those that requests keep coming back to. */
    bool is_dear;
};

struct cache_key {
    const struct recipe *recipe;
    const uint8_t *bytes;
    size_t length;
    /* Optional: a key for all results that are a good start for each other. */
    const uint8_t *family;
    size_t family_length;
};

enum cache_mode {
    /* Gives only what is there. */
    CACHE_LOOK_UP,
    /* Derives what is missing. It gives nothing if it has the result of a later version, since
     * starting over on that version is far cheaper than rebuilding the old one. */
    CACHE_UPDATE,
    /* Rebuilds even then. */
    CACHE_INSIST,
    /* The version is not published yet, so the cache goes on serving the one before. */
    CACHE_AHEAD,
};

/* The serials, or other fingerprints, of all that a result is made from. */
struct sources {
    uint64_t of[4];
};

struct cache_request {
    struct cache_key key;
    struct version version;
    struct sources sources;
    enum cache_mode mode;
    /* For the recipe. */
    const void *data;
};

/* The last `min_results` new ones stay, and as many reused ones of each sort, however large. */
struct cache *cache_new(size_t max_bytes, uint32_t min_results);
void cache_set_ceiling(struct cache *cache, size_t bytes);
void cache_free(struct cache *cache);

size_t cache_bytes(struct cache *cache);
void cache_empty(struct cache *cache);

/* Returns a reference, or NULL where the mode allows that. Without a cache it derives afresh. */
struct result *cache_obtain(struct cache *cache, struct cache_request request);

/* The keys, as GBytes, of the results of one kind that requests have used within so long. */
GPtrArray *cache_list_in_use(struct cache *cache, const struct recipe *recipe, int64_t within_us,
                             uint32_t max_count);
