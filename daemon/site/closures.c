#include "daemon/site/closures.h"

struct inhibition *inhibition_new(const Enad__V1__Inhibition *record)
{
    struct inhibition *inhibition = g_atomic_rc_box_new0(struct inhibition);
    inhibition->record = pool_copy(&inhibition->storage, &record->base);
    return inhibition;
}

static void clear_inhibition(void *data)
{
    pool_clear(&((struct inhibition *)data)->storage);
}

void inhibition_unref(struct inhibition *inhibition)
{
    g_atomic_rc_box_release_full(inhibition, clear_inhibition);
}

struct closures *closures_new(const GPtrArray *inhibitions, struct catalog *catalog)
{
    struct closures *closures =
        g_atomic_rc_box_alloc(sizeof(*closures) + inhibitions->len * sizeof(struct closure));
    closures->count = inhibitions->len;
    for (uint32_t i = 0; i < closures->count; i++) {
        struct inhibition *inhibition = g_atomic_rc_box_acquire(inhibitions->pdata[i]);
        Enad__V1__Inhibition *record = inhibition->record;
        closures->at[i] =
            (struct closure){inhibition, record, catalog_find(catalog, TABLE_NODES, record->node),
                             catalog_find(catalog, TABLE_NODES, record->to_node)};
    }
    return closures;
}

struct closures *closures_ref(struct closures *closures)
{
    return g_atomic_rc_box_acquire(closures);
}

static void clear_closures(void *data)
{
    struct closures *closures = data;
    for (uint32_t i = 0; i < closures->count; i++)
        inhibition_unref(closures->at[i].inhibition);
}

void closures_unref(struct closures *closures)
{
    g_atomic_rc_box_release_full(closures, clear_closures);
}

bool closures_equal(const struct closures *a, const struct closures *b)
{
    for (uint32_t i = 0; a != b && i < MIN(a->count, b->count); i++)
        if (a->at[i].inhibition != b->at[i].inhibition)
            return false;
    return a->count == b->count;
}

Enad__V1__Inhibition **closures_list(const struct closures *closures, struct pool *pool,
                                     size_t *count)
{
    Enad__V1__Inhibition **records = POOL_ARRAY(pool, Enad__V1__Inhibition *, closures->count);
    for (*count = 0; *count < closures->count; (*count)++)
        records[*count] = closures->at[*count].record;
    return records;
}
