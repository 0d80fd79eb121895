/* The numbers that nodes carry. Immutable once published. */
#pragma once

#include <glib.h>
#include <stdint.h>

struct attribute {
    uint32_t node;
    double value;
};

/* From an attribute's name to a GArray of its entries, the highest value first. */
static inline GHashTable *attributes_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_array_unref);
}
