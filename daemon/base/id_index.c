#include "daemon/base/id_index.h"

enum {
    /* A hash that is not in its home slot costs a mispredicted branch. While room is cheap, an
     * index keeps that rare. */
    MAX_SPARSE_SLOTS = 1 << 16,
    SPARSE_SLOTS_PER_ENTRY = 4,
};

static size_t slots_needed(size_t entries)
{
    return MAX(MIN(entries * SPARSE_SLOTS_PER_ENTRY, MAX_SPARSE_SLOTS), entries + entries / 3 + 1);
}

struct id_index id_index_new(size_t entries)
{
    size_t count = (size_t)1 << g_bit_storage(slots_needed(MAX(entries, 1)) - 1);
    return (struct id_index){g_new0(struct id_slot, count), count - 1, 0};
}

void id_index_clear(struct id_index *index)
{
    g_clear_pointer(&index->slots, g_free);
}

static void put(struct id_index *index, struct id_slot slot)
{
    size_t place = slot.hash;
    while (index->slots[place & index->mask].id)
        place++;
    struct id_slot *vacancy = &index->slots[place & index->mask];
    vacancy->hash = slot.hash;
    __atomic_store_n(&vacancy->id, slot.id, __ATOMIC_RELEASE);
    index->used++;
}

static void grow(struct id_index *index)
{
    struct id_index old = *index;
    *index = id_index_new(old.used + 1);
    for (size_t i = 0; i <= old.mask; i++)
        if (old.slots[i].id)
            put(index, old.slots[i]);
    id_index_clear(&old);
}

bool id_index_is_full(const struct id_index *index)
{
    return slots_needed(index->used + 1) > index->mask + 1;
}

void id_index_add(struct id_index *index, uint64_t hash, uint32_t id)
{
    if (id_index_is_full(index))
        grow(index);
    put(index, (struct id_slot){hash, id});
}

struct id_index id_index_select(const struct id_index *index,
                                bool (*is_wanted)(const void *data, uint32_t id), const void *data)
{
    size_t count = 0;
    for (size_t i = 0; i <= index->mask; i++)
        count += index->slots[i].id && is_wanted(data, index->slots[i].id);
    struct id_index selected = id_index_new(count);
    for (size_t i = 0; i <= index->mask; i++)
        if (index->slots[i].id && is_wanted(data, index->slots[i].id))
            put(&selected, index->slots[i]);
    return selected;
}
