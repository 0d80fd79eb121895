#include "daemon/memory/closures.h"

struct counted_inhibition {
    Enad__V1__Inhibition record;
    /* Owns everything that `record` points to. */
    Enad__V1__Inhibition *parts;
};

Enad__V1__Inhibition *inhibition_copy(const Enad__V1__Inhibition *inhibition)
{
    g_autofree uint8_t *bytes = g_malloc(enad__v1__inhibition__get_packed_size(inhibition) + 1);
    size_t length = enad__v1__inhibition__pack(inhibition, bytes);
    struct counted_inhibition *copy = g_atomic_rc_box_new(struct counted_inhibition);
    copy->parts = enad__v1__inhibition__unpack(NULL, length, bytes);
    g_assert(copy->parts);
    copy->record = *copy->parts;
    return &copy->record;
}

static void clear_inhibition(void *data)
{
    struct counted_inhibition *inhibition = data;
    enad__v1__inhibition__free_unpacked(inhibition->parts, NULL);
}

void inhibition_unref(Enad__V1__Inhibition *inhibition)
{
    g_atomic_rc_box_release_full(inhibition, clear_inhibition);
}

struct closures *closures_new(const GPtrArray *inhibitions, struct catalog *catalog)
{
    struct closures *closures =
        g_atomic_rc_box_alloc(sizeof(*closures) + inhibitions->len * sizeof(struct closure));
    closures->count = inhibitions->len;
    for (uint32_t i = 0; i < closures->count; i++) {
        Enad__V1__Inhibition *record = g_atomic_rc_box_acquire(inhibitions->pdata[i]);
        closures->at[i] =
            (struct closure){record, catalog_find(catalog, TABLE_NODES, record->node)};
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
        inhibition_unref(closures->at[i].record);
}

void closures_unref(struct closures *closures)
{
    g_atomic_rc_box_release_full(closures, clear_closures);
}

Enad__V1__Inhibition **closures_list(const struct closures *closures, struct arena *arena,
                                     size_t *count)
{
    Enad__V1__Inhibition **records = ARENA_ARRAY(arena, Enad__V1__Inhibition *, closures->count);
    for (*count = 0; *count < closures->count; (*count)++)
        records[*count] = closures->at[*count].record;
    return records;
}
