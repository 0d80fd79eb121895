/* An array of owned pointers whose slots never move. One thread appends, while others read the
 * entries that they have been told exist. */
#pragma once

#include <glib.h>
#include <stdint.h>

enum {
    SHELF_PAGE_SLOTS = 1 << 12,
    SHELF_CAPACITY = 1 << 24,
};

/* All zeros is an empty shelf. */
struct shelf {
    uint32_t count;
    void **pages[SHELF_CAPACITY / SHELF_PAGE_SLOTS];
};

static inline void *shelf_get(const struct shelf *shelf, uint32_t index)
{
    return shelf->pages[index / SHELF_PAGE_SLOTS][index % SHELF_PAGE_SLOTS];
}

static inline uint32_t shelf_add(struct shelf *shelf, void *entry)
{
    g_assert(shelf->count < SHELF_CAPACITY);
    void ***page = &shelf->pages[shelf->count / SHELF_PAGE_SLOTS];
    if (shelf->count % SHELF_PAGE_SLOTS == 0)
        *page = g_new(void *, SHELF_PAGE_SLOTS);
    (*page)[shelf->count % SHELF_PAGE_SLOTS] = entry;
    return shelf->count++;
}

static inline void shelf_truncate(struct shelf *shelf, uint32_t count)
{
    while (shelf->count > count) {
        g_free(shelf_get(shelf, --shelf->count));
        if (shelf->count % SHELF_PAGE_SLOTS == 0)
            g_free(shelf->pages[shelf->count / SHELF_PAGE_SLOTS]);
    }
}
