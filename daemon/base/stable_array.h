/* An array of owned pointers whose slots never move. One thread appends, while others read the
 * entries that they have been told exist. */
#pragma once

#include <glib.h>
#include <stdint.h>

enum {
    STABLE_ARRAY_PAGE_SLOTS = 1 << 12,
    STABLE_ARRAY_CAPACITY = 1 << 24,
};

/* All zeros is an empty array. */
struct stable_array {
    uint32_t count;
    void **pages[STABLE_ARRAY_CAPACITY / STABLE_ARRAY_PAGE_SLOTS];
};

static inline void *stable_array_get(const struct stable_array *array, uint32_t index)
{
    return array->pages[index / STABLE_ARRAY_PAGE_SLOTS][index % STABLE_ARRAY_PAGE_SLOTS];
}

static inline void stable_array_set(struct stable_array *array, uint32_t index, void *entry)
{
    array->pages[index / STABLE_ARRAY_PAGE_SLOTS][index % STABLE_ARRAY_PAGE_SLOTS] = entry;
}

static inline uint32_t stable_array_add(struct stable_array *array, void *entry)
{
    g_assert(array->count < STABLE_ARRAY_CAPACITY);
    void ***page = &array->pages[array->count / STABLE_ARRAY_PAGE_SLOTS];
    if (array->count % STABLE_ARRAY_PAGE_SLOTS == 0)
        *page = g_new(void *, STABLE_ARRAY_PAGE_SLOTS);
    (*page)[array->count % STABLE_ARRAY_PAGE_SLOTS] = entry;
    return array->count++;
}

static inline void stable_array_truncate(struct stable_array *array, uint32_t count)
{
    while (array->count > count) {
        g_free(stable_array_get(array, --array->count));
        if (array->count % STABLE_ARRAY_PAGE_SLOTS == 0)
            g_free(array->pages[array->count / STABLE_ARRAY_PAGE_SLOTS]);
    }
}
