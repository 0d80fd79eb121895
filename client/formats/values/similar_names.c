#include "client/formats/values/similar_names.h"

#include <string.h>

#include "proto/contract.h"

SimilarNames *similar_names_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
}

/* It starts with a byte that no name has, so that one table can hold both. */
static char *plain_form(const char *name)
{
    g_autofree char *normal = g_utf8_normalize(name, -1, G_NORMALIZE_NFKC);
    g_autofree char *plain = g_utf8_casefold(normal, -1);
    for (size_t size = strlen(plain); size && strchr(" .", plain[size - 1]);)
        plain[--size] = '\0';
    return g_strconcat("\xff", g_strchug(plain), NULL);
}

const char *similar_names_add(SimilarNames *names, const char *name)
{
    /* Normalising a long run of accents takes quadratic time. */
    if (g_hash_table_contains(names, name) || strlen(name) > MAX_NAME_BYTES ||
        !g_utf8_validate(name, -1, NULL))
        return NULL;
    g_hash_table_insert(names, g_strdup(name), NULL);
    g_autofree char *plain = plain_form(name);
    const char *earlier = g_hash_table_lookup(names, plain);
    if (!earlier)
        g_hash_table_insert(names, g_steal_pointer(&plain), g_strdup(name));
    return earlier;
}
