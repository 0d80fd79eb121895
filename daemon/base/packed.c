#include "daemon/base/packed.h"

#include <stdlib.h>
#include <sys/mman.h>

enum {
    HUGE_PAGE_BYTES = 2 << 20
};

struct header {
    uint64_t base;
    uint32_t count;
    uint32_t width;
};

/* Values are read and written as whole words, so the last needs room behind it. */
static size_t body_bytes(struct header header)
{
    return (size_t)header.count * header.width + sizeof(uint64_t);
}

/* Appends the header, and returns where the values go. */
static uint8_t *open_column(GByteArray *out, struct header *header, uint64_t span)
{
    for (; span; span >>= 8)
        header->width++;
    g_byte_array_append(out, (const uint8_t *)header, sizeof(*header));
    size_t start = out->len;
    g_byte_array_set_size(out, (guint)(start + body_bytes(*header)));
    memset(out->data + out->len - sizeof(uint64_t), 0, sizeof(uint64_t));
    return out->data + start;
}

/* With a constant width the compiler turns this into vector instructions. */
G_ALWAYS_INLINE static inline void narrow(uint8_t *restrict out, const uint32_t *restrict values,
                                          size_t count, uint32_t base, size_t width)
{
    for (size_t i = 0; i < count; i++) {
        uint32_t value = values[i] - base;
        memcpy(out + i * width, &value, width);
    }
}

VECTORIZED void packed_append_u32(GByteArray *out, const uint32_t *values, size_t count)
{
    uint32_t min = count ? values[0] : 0;
    uint32_t max = min;
    for (size_t i = 0; i < count; i++) {
        min = MIN(min, values[i]);
        max = MAX(max, values[i]);
    }
    struct header header = {.base = min, .count = (uint32_t)count};
    uint8_t *body = open_column(out, &header, max - min);
    if (header.width == 1)
        narrow(body, values, count, min, 1);
    else if (header.width == 2)
        narrow(body, values, count, min, 2);
    else if (header.width == 3)
        narrow(body, values, count, min, 3);
    else if (header.width == 4)
        narrow(body, values, count, min, 4);
}

void packed_append_i64(GByteArray *out, const int64_t *values, size_t count)
{
    int64_t min = count ? values[0] : 0;
    int64_t max = min;
    for (size_t i = 0; i < count; i++) {
        min = MIN(min, values[i]);
        max = MAX(max, values[i]);
    }
    struct header header = {.base = (uint64_t)min, .count = (uint32_t)count};
    uint8_t *body = open_column(out, &header, (uint64_t)max - header.base);
    for (size_t i = 0; i < count; i++) {
        uint64_t word = (uint64_t)values[i] - header.base;
        memcpy(body + i * header.width, &word, sizeof(word));
    }
}

const uint8_t *packed_open(struct packed *column, const uint8_t *start, const uint8_t *end)
{
    struct header header;
    if ((size_t)(end - start) < sizeof(header))
        return NULL;
    memcpy(&header, start, sizeof(header));
    start += sizeof(header);
    if (header.width > sizeof(uint64_t) || (size_t)(end - start) < body_bytes(header))
        return NULL;
    *column = (struct packed){
        .bytes = start,
        .base = header.base,
        .mask = header.width ? UINT64_MAX >> (64 - 8 * header.width) : 0,
        .width = header.width,
        .count = header.count,
    };
    return start + body_bytes(header);
}

void *packed_allocate(size_t length)
{
    if (length < HUGE_PAGE_BYTES)
        return g_malloc(length);
    void *bytes;
    if (posix_memalign(&bytes, HUGE_PAGE_BYTES, length) != 0)
        g_error("out of memory");
    madvise(bytes, length / HUGE_PAGE_BYTES * HUGE_PAGE_BYTES, MADV_HUGEPAGE);
    return bytes;
}

GBytes *packed_finish(GByteArray *out)
{
    GBytes *bytes =
        g_bytes_new_take(memcpy(packed_allocate(out->len), out->data, out->len), out->len);
    g_byte_array_unref(out);
    return bytes;
}

G_ALWAYS_INLINE static inline void widen(uint32_t *restrict out, const uint8_t *restrict bytes,
                                         size_t count, uint32_t base, size_t width)
{
    for (size_t i = 0; i < count; i++) {
        uint16_t offset = 0;
        memcpy(&offset, bytes + i * width, width);
        out[i] = base + offset;
    }
}

VECTORIZED void packed_copy(const struct packed *column, size_t first, size_t count,
                            uint32_t *values)
{
    struct packed source = *column;
    if (source.width == 2)
        widen(values, packed_address(&source, first), count, (uint32_t)source.base, 2);
    else
        for (size_t i = 0; i < count; i++)
            values[i] = (uint32_t)packed_get(&source, first + i);
}

uint32_t *packed_expand(const struct packed *column, uint32_t count)
{
    uint32_t *values = g_new0(uint32_t, count);
    packed_copy(column, 0, column->count, values);
    return values;
}
