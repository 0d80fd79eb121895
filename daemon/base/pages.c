#include "daemon/base/pages.h"

#include <string.h>

static const _Alignas(16) char ZEROS[PAGE_BYTES];

struct pages pages_copy(const struct pages *old, size_t page_count)
{
    uint32_t count = MAX(old->count, (uint32_t)page_count);
    struct pages pages = {count, g_new(char *, count), g_new0(bool, count)};
    for (uint32_t i = 0; i < count; i++)
        pages.at[i] = i < old->count && old->at[i] != ZEROS ? g_atomic_rc_box_acquire(old->at[i])
                                                            : (char *)ZEROS;
    return pages;
}

static void release(char *page)
{
    if (page != ZEROS)
        g_atomic_rc_box_release(page);
}

void pages_clear(struct pages *pages)
{
    for (uint32_t i = 0; i < pages->count; i++)
        release(pages->at[i]);
    g_free(pages->at);
    g_free(pages->owned);
}

size_t pages_bytes(const struct pages *pages)
{
    size_t bytes = pages->count * sizeof(*pages->at);
    for (uint32_t i = 0; i < pages->count; i++)
        bytes += pages->at[i] == ZEROS ? 0 : PAGE_BYTES;
    return bytes;
}

void pages_take_over(struct pages *pages, size_t page)
{
    char *shared = pages->at[page];
    pages->at[page] = memcpy(g_atomic_rc_box_alloc(PAGE_BYTES), shared, PAGE_BYTES);
    pages->owned[page] = true;
    release(shared);
}
