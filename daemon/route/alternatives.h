/* Other routes that really differ from the advised one. */
#pragma once

#include "daemon/route/choice.h"

struct alternative {
    /* The caller frees them. */
    GArray *steps;
    double cost;
    /* The share of the advised route's price that it takes too. */
    double overlap;
};

struct alternatives_task {
    const struct network *network;
    uint32_t start;
    struct ids goals;
    /* As for policy_choose. */
    const struct ids *available;
    struct ids advised_moves;
    struct pool *pool;
};

/* Fills in at most `most`, the cheapest first, and returns their number. */
uint32_t alternatives_find(const struct alternatives_task *task, uint32_t most,
                           struct alternative *found);
