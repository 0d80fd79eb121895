#include "daemon/base/packed.h"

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

void packed_append_u32(GByteArray *out, const uint32_t *values, size_t count)
{
    uint32_t min = count ? values[0] : 0;
    uint32_t max = min;
    for (size_t i = 0; i < count; i++) {
        min = MIN(min, values[i]);
        max = MAX(max, values[i]);
    }
    struct header header = {.base = min, .count = (uint32_t)count};
    uint8_t *body = open_column(out, &header, max - min);
    /* Votes mostly fit in a byte, and then the compiler does many at once. */
    for (size_t i = 0; i < count && header.width == 1; i++)
        body[i] = (uint8_t)(values[i] - min);
    for (size_t i = 0; i < count && header.width > 1; i++)
        memcpy(body + i * header.width, &(uint32_t){values[i] - min}, sizeof(uint32_t));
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

GBytes *packed_finish(GByteArray *out)
{
    size_t length = out->len;
    return g_bytes_new_take(g_realloc(g_byte_array_free(out, false), length), length);
}

void packed_copy(const struct packed *column, size_t first, size_t count, uint32_t *values)
{
    struct packed source = *column;
    for (size_t i = 0; i < count; i++)
        values[i] = (uint32_t)packed_get(&source, first + i);
}

uint32_t *packed_expand(const struct packed *column, uint32_t count)
{
    uint32_t *values = g_new0(uint32_t, count);
    packed_copy(column, 0, column->count, values);
    return values;
}
