#include "daemon/planner/evidence.h"

/* Weights are summed in fixed point, which is exact and so the same in any order. */
static const double WEIGHT_SCALE = 0x1p60;

static bool gather(const struct scales *scales, size_t max_terms, struct evidence *evidence)
{
    const struct query *query = scales->query;
    const struct claim *claim = scales->claim;
    struct scan scan;
    if (!query_scan(query, &scan, scales->filter))
        return false;

    g_autoptr(GArray) terms = terms_new();
    struct shortlist list = {.terms = terms, .limit = max_terms};
    *evidence = (struct evidence){0};
    unsigned __int128 total = 0;
    for (struct episode episode; scan_next(&scan, &episode);) {
        bool heard = selection_depth(&query->selection, episode) > claim->layer;
        double weight = heard ? scales->weigh(scales, episode) : 0;
        if (weight == 0)
            continue;
        total += weight == 1 ? (uint64_t)WEIGHT_SCALE : (unsigned __int128)(weight * WEIGHT_SCALE);
        evidence->count++;
        shortlist_offer(&list, episode, weight);
        if (evidence->count == claim->vote)
            break;
        if (claim->vote)
            shortlist_hurry(&list, &scan);
    }
    evidence->utility = (double)total / WEIGHT_SCALE;
    if (claim->vote)
        evidence->utility = (double)(evidence->count = claim->vote);
    shortlist_finish(&list);
    evidence->term_count = terms->len;
    evidence->terms = arena_copy_array(query->arena, terms);
    return true;
}

bool evidence_gather(const struct query *query, const struct claim *claim, size_t max_terms,
                     struct evidence *evidence)
{
    struct scales scales;
    bool finished = scales_open(&scales, query, claim) && gather(&scales, max_terms, evidence);
    scales_close(&scales);
    return finished;
}

uint64_t *evidence_ids(const struct evidence *evidence, struct arena *arena)
{
    uint64_t *ids = ARENA_ARRAY(arena, uint64_t, evidence->term_count);
    for (size_t i = 0; i < evidence->term_count; i++)
        ids[i] = evidence->terms[i].recency.id;
    return ids;
}

/* The highest rank of a node that the episode reached after the action. */
static uint32_t farthest_rank(const struct query *query, uint32_t action, struct episode episode,
                              const uint32_t *ranks)
{
    struct range range = episode_moves(episode);
    uint32_t farthest = 0;
    bool after_action = false;
    for (uint32_t i = range.begin + 1; i < range.end; i++) {
        uint32_t move = episode_move_at(episode, i);
        struct move parts = query->topology->moves[move];
        after_action =
            (after_action || parts.action == action) && !(query->marks[move] & MARK_BLOCKED);
        if (after_action)
            farthest = MAX(farthest, ranks[parts.to]);
    }
    return farthest;
}

bool evidence_find_subgoal(const struct query *query, struct claim *claim, struct ids route,
                           uint32_t *subgoal)
{
    struct scan scan;
    if (!query_scan(query, &scan, (struct scan_filter){.moves = claim->action_moves}))
        return false;
    uint32_t action = query->topology->moves[claim->action_moves.at[0]].action;
    g_autofree uint32_t *ranks = g_new0(uint32_t, query->topology->node_count);
    for (uint32_t i = 0; i < route.count; i++)
        ranks[route.at[i]] = i + 1;
    uint32_t farthest = 0;
    for (struct episode episode; scan_next(&scan, &episode);) {
        if (selection_depth(&query->selection, episode) <= claim->layer)
            continue;
        uint32_t rank = farthest_rank(query, action, episode, ranks);
        if (rank > farthest) {
            farthest = rank;
            *subgoal = route.at[rank - 1];
            claim->goal_moves = moves_into(query->topology, *subgoal);
            claim->vote = 0;
        }
        claim->vote += rank > 0 && rank == farthest;
    }
    return true;
}
