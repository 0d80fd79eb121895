#include "daemon/evidence/evidence.h"

/* Weights are summed in fixed point, which is exact and so the same in any order. */
static const double WEIGHT_SCALE = 0x1p60;

struct evidence evidence_from_list(struct shortlist *list, double utility, uint64_t count,
                                   struct pool *pool)
{
    shortlist_finish(list);
    g_autoptr(GArray) terms = list->terms;
    return (struct evidence){utility, count, pool_copy_array(pool, terms), terms->len};
}

struct evidence evidence_gather(struct term_source source, size_t max_terms, struct pool *pool)
{
    uint32_t known = source.known_count;
    source.filter.wanted = known > max_terms ? (uint32_t)max_terms : 0;
    struct scan scan;
    scan_begin(&scan, source.filter);
    struct shortlist list = {.terms = terms_new(), .limit = max_terms};
    uint64_t count = 0;
    unsigned __int128 total = 0;
    for (struct episode episode; scan_next(&scan, &episode);) {
        double weight = source.weigh(source.data, episode);
        if (weight == 0)
            continue;
        total += (unsigned __int128)(weight * WEIGHT_SCALE);
        shortlist_offer(&list, episode, weight);
        if (++count == known)
            break;
        if (known)
            shortlist_hurry(&list, &scan);
    }
    return known ? evidence_from_list(&list, known, known, pool)
                 : evidence_from_list(&list, (double)total / WEIGHT_SCALE, count, pool);
}

uint64_t *evidence_ids(const struct evidence *evidence, struct pool *pool)
{
    uint64_t *ids = POOL_ARRAY(pool, uint64_t, evidence->term_count);
    for (size_t i = 0; i < evidence->term_count; i++)
        ids[i] = evidence->terms[i].recency.id;
    return ids;
}
