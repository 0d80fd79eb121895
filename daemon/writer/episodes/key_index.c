#include "daemon/writer/episodes/key_index.h"

enum {
    MIN_SLOTS = 1024,
    /* Up to this size it is kept sparse, which makes searches short and growth rare. */
    MAX_SPARSE_SLOTS = 1 << 18,
};

struct slot {
    uint32_t hash;
    /* Its lower half. */
    uint32_t sequence;
};

struct key_index {
    /* An entry is in the first free one from its home on, around the end. */
    struct slot *slots;
    size_t slot_count;
    size_t used;
};

static size_t home_of(const struct key_index *index, uint32_t hash)
{
    return (size_t)(((unsigned __int128)hash * index->slot_count) >> 32);
}

static size_t after(const struct key_index *index, size_t place)
{
    return place + 1 < index->slot_count ? place + 1 : 0;
}

static void put(struct key_index *index, struct slot slot)
{
    if (!slot.hash)
        return;
    size_t place = home_of(index, slot.hash);
    while (index->slots[place].hash)
        place = after(index, place);
    index->slots[place] = slot;
    index->used++;
}

static void make_room(struct key_index *index, size_t entries)
{
    struct key_index old = *index;
    size_t count = MAX(entries + entries / 2, CLAMP(8 * entries, MIN_SLOTS, MAX_SPARSE_SLOTS));
    *index = (struct key_index){g_new0(struct slot, count), count, 0};
    for (size_t i = 0; i < old.slot_count; i++)
        put(index, old.slots[i]);
    g_free(old.slots);
}

void key_index_add(struct key_index *index, uint32_t hash, uint64_t sequence)
{
    size_t spare = index->slot_count / (index->slot_count < MAX_SPARSE_SLOTS ? 2 : 6);
    if (index->used >= index->slot_count - spare)
        make_room(index, index->used);
    put(index, (struct slot){hash, (uint32_t)sequence});
}

struct key_index *key_index_new(const GPtrArray *segments)
{
    size_t episodes = 0;
    for (uint32_t i = 0; i < segments->len; i++)
        episodes += ((const struct segment *)segments->pdata[i])->episode_count;
    struct key_index *index = g_new0(struct key_index, 1);
    make_room(index, episodes);
    for (uint32_t i = 0; i < segments->len; i++)
        FOR_EACH_EPISODE (episode, segments->pdata[i])
            key_index_add(index, (uint32_t)episode_get(episode, COLUMN_KEY_HASH),
                          episode_get(episode, COLUMN_SEQUENCE));
    return index;
}

void key_index_free(struct key_index *index)
{
    g_free(index->slots);
    g_free(index);
}

void key_index_find(const struct key_index *index, uint32_t hash, uint64_t last, GArray *sequences)
{
    for (size_t place = home_of(index, hash); index->slots[place].hash; place = after(index, place))
        for (uint64_t sequence = index->slots[place].sequence;
             index->slots[place].hash == hash && sequence <= last; sequence += (uint64_t)1 << 32)
            g_array_append_val(sequences, sequence);
}
