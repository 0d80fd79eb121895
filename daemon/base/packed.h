/* Integer columns that store each value's distance from the smallest, in as few bytes as fit. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

G_STATIC_ASSERT(G_BYTE_ORDER == G_LITTLE_ENDIAN);

static inline void prefetch(const void *address)
{
    __builtin_prefetch(address);
    /* GCC deletes calls to a function that does nothing else. */
    __asm__ volatile("");
}

/* A view into bytes that packed_append wrote. */
struct packed {
    const uint8_t *bytes;
    uint64_t base;
    uint64_t mask;
    uint32_t width;
    uint32_t count;
};

static inline const uint8_t *packed_address(const struct packed *column, size_t index)
{
    return column->bytes + index * column->width;
}

static inline uint64_t packed_get(const struct packed *column, size_t index)
{
    uint64_t word;
    memcpy(&word, packed_address(column, index), sizeof(word));
    return column->base + (word & column->mask);
}

void packed_append_u32(GByteArray *out, const uint32_t *values, size_t count);
void packed_append_i64(GByteArray *out, const int64_t *values, size_t count);

/* Opens the column at `start`. Returns where it ends, or NULL if it would pass `end`. */
const uint8_t *packed_open(struct packed *column, const uint8_t *start, const uint8_t *end);

/* Takes the array over and returns its bytes without spare capacity. */
GBytes *packed_finish(GByteArray *out);

void packed_copy(const struct packed *column, size_t first, size_t count, uint32_t *values);

/* The values, then zeros up to `count`. The caller frees them. */
uint32_t *packed_expand(const struct packed *column, uint32_t count);

/* The first index from `begin` up to `end` whose value is at least `value`, where they ascend. */
static inline uint32_t packed_search(const struct packed *column, uint32_t begin, uint32_t end,
                                     uint64_t value)
{
    uint32_t length = end - begin;
    for (; length > 1; length -= length / 2)
        begin += packed_get(column, begin + length / 2 - 1) < value ? length / 2 : 0;
    return begin + (length == 1 && packed_get(column, begin) < value);
}

static inline uint32_t packed_lower_bound(const struct packed *column, uint64_t value)
{
    return packed_search(column, 0, column->count, value);
}
