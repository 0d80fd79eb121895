/* The sets of episodes that a report is about. */
#pragma once

#include "daemon/memory/selection.h"

/* It lives in the pool that it was made with. */
struct period {
    struct episode_set members;
    uint64_t episodes;
    /* Believed starts; 0 without episodes. */
    int64_t first_us;
    int64_t last_us;
};

struct period period_select(const struct selection *selection, struct pool *pool);

/* Those of the period that the selection has too. */
struct period period_within(const struct period *whole, const struct selection *selection,
                            struct pool *pool);

/* Those of the selection that started after `end_us - length_us`, up to and with `end_us`. */
struct period period_ending(struct selection selection, int64_t end_us, int64_t length_us,
                            struct pool *pool);

/* Leaves the episodes that are in both to the smaller. */
void periods_separate(const struct memory *memory, struct period *a, struct period *b,
                      struct pool *pool);

Enad__V1__Period *period_describe(const struct period *period, struct pool *pool);
