/* The trajectories' fingerprints, in sequence order. Versions share one array, and each sees the
 * part that was there when it was published. */
#pragma once

#include "daemon/base/stable_array.h"
#include "daemon/site/space.h"

struct fingerprints {
    /* NULL until the first is added. */
    struct stable_array *array;
    uint32_t count;
};

struct fingerprints fingerprints_ref(struct fingerprints fingerprints);
void fingerprints_unref(struct fingerprints fingerprints);

/* For the writer. Takes `fingerprint` over, and drops any that a failed write left behind. */
void fingerprints_add(struct fingerprints *fingerprints, struct fingerprint *fingerprint);

/* A new array with copies of those whose sequence number is wanted. */
struct fingerprints fingerprints_select(struct fingerprints fingerprints,
                                        bool (*is_wanted)(const void *data, uint64_t sequence),
                                        const void *data);

/* NULL unless the episode is a trajectory. */
const struct fingerprint *fingerprints_find(struct fingerprints fingerprints, uint64_t sequence);
