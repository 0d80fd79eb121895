/* From the hashes of hash.h to IDs other than 0. A hash may have several.
 *
 * An imprint makes two lookups for each step. Inlined, they take a third of the time that they do
 * in a GHashTable. Other threads may search while one adds, as long as the index is not full. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "daemon/base/hash.h"

struct __attribute__((packed, aligned(4))) id_slot {
    uint64_t hash;
    /* 0 in a free slot. It is written last. */
    uint32_t id;
};

struct id_index {
    /* An entry is in the first free one from its home on, around the end. */
    struct id_slot *slots;
    /* Their number, a power of two, less one. */
    size_t mask;
    size_t used;
};

/* With room for so many entries. It grows beyond that. */
struct id_index id_index_new(size_t entries);
void id_index_clear(struct id_index *index);
void id_index_add(struct id_index *index, uint64_t hash, uint32_t id);

/* Whether the next entry would make it grow. */
bool id_index_is_full(const struct id_index *index);

/* A new index with the IDs that pass the test. */
struct id_index id_index_select(const struct id_index *index,
                                bool (*is_wanted)(const void *data, uint32_t id), const void *data);

struct id_search {
    const struct id_index *index;
    uint64_t hash;
    size_t place;
};

static inline struct id_search id_search_begin(const struct id_index *index, uint64_t hash)
{
    return (struct id_search){index, hash, hash};
}

/* The hash's next ID, or 0 after the last. */
static inline uint32_t id_search_next(struct id_search *search)
{
    for (;;) {
        const struct id_slot *slot = &search->index->slots[search->place++ & search->index->mask];
        uint32_t id = __atomic_load_n(&slot->id, __ATOMIC_ACQUIRE);
        if (!id || slot->hash == search->hash)
            return id;
    }
}

/* For the hash of a number, which no other number has. */
static inline uint32_t id_index_find(const struct id_index *index, uint64_t hash)
{
    struct id_search search = id_search_begin(index, hash);
    return id_search_next(&search);
}
