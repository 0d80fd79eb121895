/* A node is stored under a key. That is its name, unless the name has been another place's: then a
 * prefix tells them apart. Clients see only names, and every gateway sees the same keys. */
#pragma once

#include <inttypes.h>

#include "daemon/base/pool.h"

/* U+FDD0, which Unicode reserves for a program's own use. */
#define KEY_MARK "\xEF\xB7\x90"

enum {
    /* The mark is followed by two numbers in hexadecimal. */
    KEY_DIGITS = 8,
    KEY_PREFIX_BYTES = sizeof(KEY_MARK) - 1 + KEY_DIGITS + KEY_DIGITS,
};

static inline bool key_has_prefix(const char *key)
{
    return *key == *KEY_MARK && g_str_has_prefix(key, KEY_MARK) && strlen(key) > KEY_PREFIX_BYTES;
}

static inline char *key_name(const char *key)
{
    return (char *)key + (key_has_prefix(key) ? KEY_PREFIX_BYTES : 0);
}

/* `spot` is a digest of the node's position, or 0. `edition` is one of the occasion. */
static inline char *key_new(struct pool *pool, uint32_t spot, uint32_t edition, const char *name)
{
    return pool_printf(pool, KEY_MARK "%08" PRIx32 "%08" PRIx32 "%s", spot, edition, name);
}

static inline uint32_t key_spot(const char *key)
{
    char digits[KEY_DIGITS + 1] = "";
    if (key_has_prefix(key))
        memcpy(digits, key + strlen(KEY_MARK), KEY_DIGITS);
    return (uint32_t)g_ascii_strtoull(digits, NULL, 16);
}
