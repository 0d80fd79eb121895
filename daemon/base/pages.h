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

/* A copy of `old` with room for at least so many items. `old` must not be edited afterwards. */
#define PAGES_COPY(old, type, count) pages_copy(old, (count) / (PAGE_BYTES / sizeof(type)) + 1)
struct pages pages_copy(const struct pages *old, size_t page_count);
void pages_clear(struct pages *pages);
void pages_take_over(struct pages *pages, size_t page);

/* What it would take if it shared nothing. */
size_t pages_bytes(const struct pages *pages);

static inline const void *pages_get(const struct pages *pages, size_t size, size_t index)
{
    return pages->at[index / (PAGE_BYTES / size)] + index % (PAGE_BYTES / size) * size;
}

static inline void *pages_edit(struct pages *pages, size_t size, size_t index)
{
    if (!pages->owned[index / (PAGE_BYTES / size)])
        pages_take_over(pages, index / (PAGE_BYTES / size));
    return (void *)pages_get(pages, size, index);
}

#define PAGES_GET(pages, type, index) ((const type *)pages_get(pages, sizeof(type), index))
#define PAGES_EDIT(pages, type, index) ((type *)pages_edit(pages, sizeof(type), index))
