#include "daemon/planner/evidence.h"

/* Weights are summed in fixed point, which is exact and so the same in any order. */
static const double WEIGHT_SCALE = 0x1p60;

static bool gather(const struct scales *scales, size_t max_terms, struct evidence *evidence)
{
    const struct query *query = scales->query;
    uint32_t vote = scales->vote;
    *evidence = (struct evidence){vote, .count = vote};
    if (vote && max_terms == 0)
        return true;
    struct scan scan;
    struct scan_filter filter = scales->filter;
    filter.wanted = vote > max_terms ? (uint32_t)max_terms : 0;
    if (!query_scan(query, &scan, filter))
        return false;

    g_autoptr(GArray) terms = terms_new();
    struct shortlist list = {.terms = terms, .limit = max_terms};
    uint64_t count = 0;
    unsigned __int128 total = 0;
    for (struct episode episode; scan_next(&scan, &episode);) {
        double weight = scales->weigh(scales, episode);
        if (weight == 0)
            continue;
        total += weight == 1 ? (uint64_t)WEIGHT_SCALE : (unsigned __int128)(weight * WEIGHT_SCALE);
        shortlist_offer(&list, episode, weight);
        if (++count == vote)
            break;
        if (vote)
            shortlist_hurry(&list, &scan);
    }
    if (!vote)
        *evidence = (struct evidence){(double)total / WEIGHT_SCALE, .count = count};
    shortlist_finish(&list);
    evidence->term_count = terms->len;
    evidence->terms = pool_copy_array(query->pool, terms);
    return true;
}

bool evidence_gather(const struct query *query, struct claim *claim, size_t max_terms,
                     struct evidence *evidence)
{
    struct scales scales;
    bool finished = scales_open(&scales, query, claim) && gather(&scales, max_terms, evidence);
    scales_close(&scales);
    if (finished) {
        claim->peaks = scales.peaks;
        claim->peak_count = scales.peak_count;
    }
    return finished;
}

uint64_t *evidence_ids(const struct evidence *evidence, struct pool *pool)
{
    uint64_t *ids = POOL_ARRAY(pool, uint64_t, evidence->term_count);
    for (size_t i = 0; i < evidence->term_count; i++)
        ids[i] = evidence->terms[i].recency.id;
    return ids;
}
