/* A large array whose copies share the pages that they have not changed. All items start as zeros.
 */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

enum {
    PAGE_BYTES = 8192
};

/* All zeros is an empty array. */
struct pages {
    uint32_t count;
    char **at;
    /* Per page: no other array has it yet. */
    bool *owned;
};

/* A copy of `old` with room for at least `bytes`. `old` must not be edited afterwards. */
struct pages pages_copy(const struct pages *old, size_t bytes);
void pages_clear(struct pages *pages);
void pages_take_over(struct pages *pages, size_t page);

/* The size of an item must divide PAGE_BYTES. */
static inline const void *pages_get(const struct pages *pages, size_t offset)
{
    return pages->at[offset / PAGE_BYTES] + offset % PAGE_BYTES;
}

static inline void *pages_edit(struct pages *pages, size_t offset)
{
    if (!pages->owned[offset / PAGE_BYTES])
        pages_take_over(pages, offset / PAGE_BYTES);
    return pages->at[offset / PAGE_BYTES] + offset % PAGE_BYTES;
}

#define PAGES_GET(pages, type, index) ((const type *)pages_get(pages, sizeof(type) * (index)))
#define PAGES_EDIT(pages, type, index) ((type *)pages_edit(pages, sizeof(type) * (index)))

typedef struct pages Pages;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Pages, pages_clear)
