#include "daemon/memory/fingerprints.h"

struct fingerprints fingerprints_ref(struct fingerprints fingerprints)
{
    return (struct fingerprints){fingerprints.array ? g_atomic_rc_box_acquire(fingerprints.array)
                                                    : NULL,
                                 fingerprints.count};
}

static void empty_array(void *array)
{
    stable_array_truncate(array, 0);
}

void fingerprints_unref(struct fingerprints fingerprints)
{
    if (fingerprints.array)
        g_atomic_rc_box_release_full(fingerprints.array, empty_array);
}

void fingerprints_add(struct fingerprints *fingerprints, struct fingerprint *fingerprint)
{
    if (!fingerprints->array)
        fingerprints->array = g_atomic_rc_box_new0(struct stable_array);
    stable_array_truncate(fingerprints->array, fingerprints->count++);
    stable_array_add(fingerprints->array, fingerprint);
}

struct fingerprints fingerprints_select(struct fingerprints fingerprints,
                                        bool (*is_wanted)(const void *data, uint64_t sequence),
                                        const void *data)
{
    struct fingerprints selected = {0};
    for (uint32_t i = 0; i < fingerprints.count; i++) {
        const struct fingerprint *fingerprint = stable_array_get(fingerprints.array, i);
        size_t bytes = sizeof(*fingerprint) + fingerprint->count * sizeof(struct activity);
        if (is_wanted(data, fingerprint->sequence))
            fingerprints_add(&selected, g_memdup2(fingerprint, bytes));
    }
    return selected;
}

const struct fingerprint *fingerprints_find(struct fingerprints fingerprints, uint64_t sequence)
{
    for (uint32_t low = 0, high = fingerprints.count; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        const struct fingerprint *fingerprint = stable_array_get(fingerprints.array, middle);
        if (fingerprint->sequence == sequence)
            return fingerprint;
        if (fingerprint->sequence < sequence)
            low = middle + 1;
        else
            high = middle;
    }
    return NULL;
}
