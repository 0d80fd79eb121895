/* Puts edges in order of a score. */
#pragma once

#include "daemon/site/topology.h"

struct ranked {
    double score;
    uint32_t action;
    /* The caller's own. */
    uint32_t index;
};

static inline GArray *ranking_new(void)
{
    return g_array_new(false, false, sizeof(struct ranked));
}

/* Only a positive score gets in. */
static inline void ranking_offer(GArray *ranking, struct ranked entry)
{
    if (entry.score > 0)
        g_array_append_val(ranking, entry);
}

/* Keeps the highest, in order. Ties go by name, so that all gateways agree. */
void ranking_cut(GArray *ranking, const struct topology *topology, uint32_t limit);
