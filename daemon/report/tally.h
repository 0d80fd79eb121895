/* What the tries of one edge came to. Times are in milliseconds. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* A passage, as its episode tells it. Only the last of its tries can have succeeded. */
struct tries {
    int64_t time_us;
    uint32_t count;
    uint32_t failures;
    uint32_t timed;
    /* 0 unless a try succeeded and was timed. */
    uint32_t success_ms;
    uint64_t total_ms;
};

struct tally {
    uint32_t passages;
    /* Those in which any try failed. */
    uint32_t with_failure;
    uint32_t tries;
    uint32_t failures;
    uint32_t timed_tries;
    uint32_t timed_successes;
    uint64_t total_ms;
};

static inline struct tally tally_of(const struct tries *tries)
{
    return (struct tally){1,
                          tries->failures > 0,
                          tries->count,
                          tries->failures,
                          tries->timed,
                          tries->success_ms > 0,
                          tries->total_ms};
}

static inline void tally_add(struct tally *sum, struct tally part)
{
    sum->passages += part.passages;
    sum->with_failure += part.with_failure;
    sum->tries += part.tries;
    sum->failures += part.failures;
    sum->timed_tries += part.timed_tries;
    sum->timed_successes += part.timed_successes;
    sum->total_ms += part.total_ms;
}

/* Quick tries make up for slow ones, so mere scatter loses nothing. It can be negative. */
static inline int64_t tally_lost_ms(const struct tally *tally, uint32_t typical_ms)
{
    return (int64_t)tally->total_ms - (int64_t)tally->timed_successes * typical_ms;
}

/* Reservoir sampling: the place of the item that follows `seen` others. If that is not below
 * `room`, the item is left out. */
static inline uint32_t reservoir_place(uint32_t seen, uint32_t room)
{
    if (seen < room)
        return seen;
    uint64_t random = seen * UINT64_C(0x9e3779b97f4a7c15);
    random = (random ^ random >> 32) * UINT64_C(0xbf58476d1ce4e5b9);
    return (uint32_t)((random >> 32) * (seen + UINT64_C(1)) >> 32);
}

/* They are in no order, and the functions here may shuffle them. */
struct times {
    uint32_t *at;
    uint32_t count;
};

/* The least that this share of them does not exceed, or 0 if there are none. */
uint32_t times_percentile(struct times times, uint32_t percent);

static inline uint32_t times_median(struct times times)
{
    return times_percentile(times, 50);
}
