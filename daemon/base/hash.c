#include "daemon/base/hash.h"

#include <string.h>

guint64 hash_seed;

__attribute__((constructor)) static void draw_seed(void)
{
    hash_seed = (guint64)g_random_int() << 32 | g_random_int();
}

guint hash_bytes(const void *bytes, size_t length)
{
    return (guint)hash_wide_bytes(bytes, length);
}

guint hash_text(const void *text)
{
    return hash_bytes(text, strlen(text));
}

guint hash_number(const void *key)
{
    return (guint)hash_wide(GPOINTER_TO_SIZE(key));
}
