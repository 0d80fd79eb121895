/* Hash functions whose collisions a client cannot arrange. */
#pragma once

#include <glib.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

/* Drawn before main. */
extern guint64 hash_seed;

static inline guint64 hash_wide_bytes(const void *bytes, size_t length)
{
    return XXH3_64bits_withSeed(bytes, length, hash_seed);
}

static inline guint64 hash_wide(guint64 number)
{
    return hash_wide_bytes(&number, sizeof(number));
}

/* For GHashTable. */
guint hash_bytes(const void *bytes, size_t length);
guint hash_text(const void *text);
/* For a 64-bit number stored in the pointer. */
guint hash_number(const void *key);
