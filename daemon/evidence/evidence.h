/* Gathers the terms of a utility, u(a) = sum_e W[a,e] s[e], under any rule. */
#pragma once

#include "daemon/memory/shortlist.h"

struct evidence {
    double utility;
    uint64_t count;
    /* The strongest, then the newest. */
    struct term *terms;
    size_t term_count;
};

/* Where the terms are to be found, and what each is. */
struct term_source {
    struct scan_filter filter;
    double (*weigh)(void *data, struct episode episode);
    void *data;
    /* If not 0, there are known to be so many, each of weight 1. That spares reading the episodes
     * that are too old to be listed. */
    uint32_t known_count;
};

/* Lists at most `max_terms`, in the pool. */
struct evidence evidence_gather(struct term_source source, size_t max_terms, struct pool *pool);

/* For terms that have all been offered to the list. It frees the list. */
struct evidence evidence_from_list(struct shortlist *list, double utility, uint64_t count,
                                   struct pool *pool);

uint64_t *evidence_ids(const struct evidence *evidence, struct pool *pool);
