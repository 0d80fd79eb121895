#include "daemon/site/closures.h"

#include "daemon/site/pins.h"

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

static void add_places(const struct site *site, struct catalog *catalog, char *const *keys,
                       size_t count, GArray *nodes)
{
    for (size_t i = 0; i < count; i++) {
        uint32_t node = places_find(site, catalog, keys[i]);
        if (node != NOWHERE)
            id_array_add(nodes, node);
    }
}

/* Leaves the array empty. */
static struct ids take_set(struct pool *pool, GArray *nodes)
{
    struct ids set = ids_make_set(pool_copy_array(pool, nodes), nodes->len);
    g_array_set_size(nodes, 0);
    return set;
}

static struct closure locate(struct inhibition *inhibition, const struct site *site,
                             struct catalog *catalog, struct pool *pool)
{
    Enad__V1__Inhibition *record = inhibition->record;
    struct closure closure = {inhibition, .record = record};
    if (record->region)
        return closure;
    /* Those of 0.2.1 have no pins until a map is loaded, and an early one may have missed a map. */
    if (!record->pins || inhibition->is_early)
        closure.record = pool_copy(pool, &pins_restate(record, site, catalog, pool)->base);
    const Enad__V1__Pins *pins = closure.record->pins;
    g_autoptr(GArray) nodes = id_array_new();
    add_places(site, catalog, pins->nodes, pins->n_nodes, nodes);
    closure.nodes = take_set(pool, nodes);
    add_places(site, catalog, pins->to_nodes, pins->n_to_nodes, nodes);
    if (pins->edge && !pins->n_to_nodes)
        add_places(site, catalog, &pins->edge->to_node, 1, nodes);
    closure.to_nodes = take_set(pool, nodes);
    add_places(site, catalog, pins->namesakes, pins->n_namesakes, nodes);
    closure.namesakes = take_set(pool, nodes);
    return closure;
}

struct closures *closures_new(const GPtrArray *inhibitions, const struct site *site,
                              struct catalog *catalog)
{
    struct closures *closures =
        g_atomic_rc_box_alloc(sizeof(*closures) + inhibitions->len * sizeof(struct closure));
    *closures = (struct closures){.count = inhibitions->len};
    for (uint32_t i = 0; i < closures->count; i++)
        closures->at[i] = locate(g_atomic_rc_box_acquire(inhibitions->pdata[i]), site, catalog,
                                 &closures->storage);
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
    pool_clear(&closures->storage);
}

void closures_unref(struct closures *closures)
{
    g_atomic_rc_box_release_full(closures, clear_closures);
}

static bool is_same(const struct inhibition *a, const struct inhibition *b)
{
    return a == b ||
           ((a->is_early || b->is_early) && same_message(&a->record->base, &b->record->base));
}

bool closures_equal(const struct closures *a, const struct closures *b)
{
    for (uint32_t i = 0; a != b && i < MIN(a->count, b->count); i++)
        if (!is_same(a->at[i].inhibition, b->at[i].inhibition))
            return false;
    return a->count == b->count;
}

Enad__V1__Inhibition **closures_list(const struct closures *closures, struct pool *pool,
                                     size_t *count)
{
    Enad__V1__Inhibition **records = POOL_ARRAY(pool, Enad__V1__Inhibition *, closures->count);
    Enad__V1__Inhibition *shown = POOL_ARRAY(pool, Enad__V1__Inhibition, closures->count);
    for (*count = 0; *count < closures->count; (*count)++) {
        shown[*count] = *closures->at[*count].record;
        shown[*count].pins = NULL;
        records[*count] = &shown[*count];
    }
    return records;
}
