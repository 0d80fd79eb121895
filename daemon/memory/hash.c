#include "daemon/memory/hash.h"

#include <string.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

static uint64_t seed;

__attribute__((constructor)) static void draw_seed(void)
{
    seed = (uint64_t)g_random_int() << 32 | g_random_int();
}

guint hash_bytes(const void *bytes, size_t length)
{
    return (guint)XXH3_64bits_withSeed(bytes, length, seed);
}

guint hash_text(const void *text)
{
    return hash_bytes(text, strlen(text));
}

guint64 hash_wide(guint64 number)
{
    return XXH3_64bits_withSeed(&number, sizeof(number), seed);
}

guint hash_number(const void *key)
{
    return (guint)hash_wide(GPOINTER_TO_SIZE(key));
}
