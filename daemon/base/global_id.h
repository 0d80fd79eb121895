/* Global IDs. Each run of the daemon counts up from a fresh random point among 2^62, so neither a
 * restart, a restored backup, a cloned disk nor another gateway repeats one. */
#pragma once

#include <errno.h>
#include <glib.h>
#include <stdint.h>
#include <sys/random.h>

/* Far from the small numbers that people try, and positive as an SQLite integer. */
static inline uint64_t global_id_from(uint64_t bits)
{
    return ((uint64_t)1 << 61) + (bits >> 2);
}

/* The first ID of a new run of them. */
static inline uint64_t global_id_draw(void)
{
    uint64_t bits;
    while (getrandom(&bits, sizeof(bits), 0) != sizeof(bits))
        g_assert(errno == EINTR);
    return global_id_from(bits);
}
