#include "daemon/planner/zeros.h"

static GPtrArray *spare_tables(void)
{
    static GPrivate key = G_PRIVATE_INIT((GDestroyNotify)g_ptr_array_unref);
    GPtrArray *spares = g_private_get(&key);
    if (!spares)
        g_private_set(&key, spares = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref));
    return spares;
}

GArray *zeros_borrow(guint length)
{
    GPtrArray *spares = spare_tables();
    GArray *table = spares->len ? g_ptr_array_steal_index_fast(spares, spares->len - 1)
                                : g_array_new(false, true, 1);
    return table->len < length ? g_array_set_size(table, length) : table;
}

void zeros_return(GArray *table)
{
#ifdef __SANITIZE_ADDRESS__
    g_assert(table->len == 0 ||
             (!table->data[0] && memcmp(table->data, table->data + 1, table->len - 1) == 0));
#endif
    g_ptr_array_add(spare_tables(), table);
}
