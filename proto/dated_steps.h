/* How the daemon and the importer both know the steps of a dated log. All of it is stored. */
#pragma once

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "proto/contract.h"

enum {
    STAMP_OWNER_DIGITS = 16
};

/* The key of a dated run ends in ~OWNER+MICROSECONDS: whose it is, and how long after its start its
 * last step began. Returns where that stamp begins, or NULL. */
static inline const char *key_stamp(const char *key)
{
    const char *stamp = strrchr(key, '~');
    return stamp && strspn(stamp + 1, "0123456789abcdef") == STAMP_OWNER_DIGITS &&
                   stamp[STAMP_OWNER_DIGITS + 1] == '+'
               ? stamp
               : NULL;
}

/* False if the key has no stamp. */
static inline bool read_stamp(const char *key, uint64_t *owner, int64_t *micros_to_last_step)
{
    const char *stamp = key_stamp(key);
    guint64 span = 0;
    if (!stamp || !g_ascii_string_to_unsigned(stamp + STAMP_OWNER_DIGITS + 2, 10, 0,
                                              G_TIME_SPAN_DAY, &span, NULL))
        return false;
    *owner = g_ascii_strtoull(stamp + 1, NULL, 16);
    *micros_to_last_step = (int64_t)span;
    return true;
}

/* The bits of a step's digest that do not depend on when it began. */
#define STEP_DIGEST_TIMELESS 0xffffffff00000000

/* A step begins at `pose`, or if that is NULL, at the node `from`. Untimed is -1. */
static inline uint64_t step_digest(const char *from, const Enad__V1__Pose *pose, const char *action,
                                   int64_t micros, int64_t start_us)
{
    uint64_t digest = (uint64_t)micros;
    if (pose) {
        /* The sum makes the two zeros one. */
        double place[] = {pose->x + 0.0, pose->y + 0.0};
        digest = XXH3_64bits_withSeed(place, sizeof(place), digest);
    } else {
        digest = XXH3_64bits_withSeed(from, strlen(from), digest);
        digest = XXH3_64bits_withSeed(action, strlen(action), digest);
    }
    int64_t start = GINT64_TO_LE(start_us);
    return (digest & STEP_DIGEST_TIMELESS) |
           (uint32_t)XXH3_64bits_withSeed(&start, sizeof(start), digest);
}
