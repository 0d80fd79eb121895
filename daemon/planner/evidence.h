/* Gathers the terms of a utility, u(a) = sum_e W[a,e] s[e], under any rule. */
#pragma once

#include "daemon/memory/shortlist.h"
#include "daemon/planner/terms.h"

struct evidence {
    double utility;
    uint64_t count;
    /* The strongest, then the newest. They live in the query's pool. */
    struct term *terms;
    size_t term_count;
};

/* Lists at most `max_terms`. */
bool evidence_gather(const struct query *query, struct claim *claim, size_t max_terms,
                     struct evidence *evidence);

uint64_t *evidence_ids(const struct evidence *evidence, struct pool *pool);
