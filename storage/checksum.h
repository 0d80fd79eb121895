/* The checksum of everything stored. The seed chains one part to another. */
#pragma once

#define XXH_INLINE_ALL
#include <xxhash.h>

static inline uint64_t checksum(const void *bytes, size_t length, uint64_t seed)
{
    return XXH3_64bits_withSeed(bytes, length, seed);
}
