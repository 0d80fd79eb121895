#include "daemon/memory/packed.h"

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

static inline int64_t value_at(const void *values, size_t value_bytes, size_t index)
{
    return value_bytes == sizeof(int64_t) ? ((const int64_t *)values)[index]
                                          : ((const uint32_t *)values)[index];
}

G_ALWAYS_INLINE static inline void append(GByteArray *out, const void *values, size_t value_bytes,
                                          size_t count)
{
    int64_t min = count ? value_at(values, value_bytes, 0) : 0;
    int64_t max = min;
    for (size_t i = 0; i < count; i++) {
        int64_t value = value_at(values, value_bytes, i);
        min = MIN(min, value);
        max = MAX(max, value);
    }
    struct header header = {.base = (uint64_t)min, .count = (uint32_t)count};
    for (uint64_t span = (uint64_t)max - header.base; span; span >>= 8)
        header.width++;
    g_byte_array_append(out, (const uint8_t *)&header, sizeof(header));
    size_t start = out->len;
    g_byte_array_set_size(out, (guint)(start + body_bytes(header)));
    uint8_t *next = out->data + start;
    for (size_t i = 0; i < count && header.width; i++, next += header.width) {
        uint64_t word = (uint64_t)value_at(values, value_bytes, i) - header.base;
        memcpy(next, &word, sizeof(word));
    }
    memset(next, 0, sizeof(uint64_t));
}

void packed_append_u32(GByteArray *out, const uint32_t *values, size_t count)
{
    append(out, values, sizeof(*values), count);
}

void packed_append_i64(GByteArray *out, const int64_t *values, size_t count)
{
    append(out, values, sizeof(*values), count);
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

GBytes *packed_finish(GByteArray *out)
{
    size_t length = out->len;
    return g_bytes_new_take(g_realloc(g_byte_array_free(out, FALSE), length), length);
}

uint32_t packed_lower_bound(const struct packed *column, uint64_t value)
{
    uint32_t low = 0;
    uint32_t high = column->count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (packed_get(column, middle) < value)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

uint32_t *packed_expand(const struct packed *column, uint32_t count)
{
    uint32_t *values = g_new0(uint32_t, count);
    struct packed source = *column;
    for (uint32_t i = 0; i < source.count; i++)
        values[i] = (uint32_t)packed_get(&source, i);
    return values;
}
