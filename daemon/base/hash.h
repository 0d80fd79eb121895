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

/* One to one, since each step can be undone. The mixer is that of SplitMix64. */
static inline guint64 hash_wide(guint64 number)
{
    number ^= hash_seed;
    number = (number ^ number >> 30) * 0xbf58476d1ce4e5b9;
    number = (number ^ number >> 27) * 0x94d049bb133111eb;
    return number ^ number >> 31;
}

/* For GHashTable. */
guint hash_bytes(const void *bytes, size_t length);
guint hash_text(const void *text);
/* For a 64-bit number stored in the pointer. */
guint hash_number(const void *key);
