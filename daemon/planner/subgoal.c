#include "daemon/planner/subgoal.h"

#include "daemon/planner/zeros.h"

enum {
    PREFETCHED_REACHERS = 32
};

/* Ranks are bytes, so that their table stays in the processor's nearest cache. On a longer route
 * several nodes share a rank, and the search is repeated among those of the best. */
struct ranking {
    const struct query *query;
    struct ids action_moves;
    struct ids route;
    /* Two to this power is the number of nodes that share a rank. */
    uint32_t coarseness;
    /* Per move, the higher rank of its two nodes, from 1; or 0 if that is below `farthest`. Each
     * visit shows in two moves, so it is enough to look at every other. */
    uint8_t *ranks;
    /* The highest rank reached so far, and the episodes that did. */
    uint32_t farthest;
    GArray *reachers;
};

static uint8_t rank_at(const struct ranking *ranking, uint32_t place)
{
    return (uint8_t)((place >> ranking->coarseness) + 1);
}

/* From rank `begin` up to `end`. */
static struct ids nodes_of_ranks(const struct ranking *ranking, uint32_t begin, uint32_t end)
{
    uint32_t first = MIN((begin - 1) << ranking->coarseness, ranking->route.count);
    return (struct ids){ranking->route.at + first,
                        MIN((end - begin) << ranking->coarseness, ranking->route.count - first)};
}

static void enter_ranks(const struct ranking *ranking)
{
    struct groups touching = ranking->query->topology->moves_by_either_end;
    uint8_t *restrict ranks = ranking->ranks;
    FOR_EACH_ID (node, ranking->route)
        prefetch(groups_get(&touching, node).at);
    for (uint32_t place = 0; place < ranking->route.count; place++) {
        uint8_t rank = rank_at(ranking, place);
        FOR_EACH_ID (move, groups_get(&touching, ranking->route.at[place]))
            ranks[move] = rank;
    }
}

/* Takes those from `farthest` up to `end` out of the table. */
static void remove_ranks(const struct ranking *ranking, uint32_t end)
{
    struct groups touching = ranking->query->topology->moves_by_either_end;
    uint8_t *restrict ranks = ranking->ranks;
    FOR_EACH_ID (node, nodes_of_ranks(ranking, ranking->farthest, end))
        FOR_EACH_ID (move, groups_get(&touching, node))
            ranks[move] = ranks[move] < end ? 0 : ranks[move];
}

/* They ascend, and are mostly one. */
static inline bool is_among(struct ids moves, uint32_t move)
{
    return move - moves.at[0] <= moves.at[moves.count - 1] - moves.at[0] &&
           (move == moves.at[0] || id_set_has(moves, move));
}

static uint8_t rank_of_end(const struct ranking *ranking, uint32_t move)
{
    uint32_t end = ranking->query->topology->moves[move].to;
    uint32_t place = (ranking->farthest - 1) << ranking->coarseness;
    while (place < ranking->route.count && ranking->route.at[place] != end)
        place++;
    return place < ranking->route.count ? rank_at(ranking, place) : 0;
}

/* Most episodes do not. `moves` is the column that holds them. */
G_ALWAYS_INLINE static inline bool touches_ranks(const struct ranking *ranking, struct packed moves,
                                                 struct extent extent, size_t width)
{
    const uint8_t *ranks = ranking->ranks + moves.base;
    uint8_t any = 0;
#pragma GCC unroll 8
    for (moves.bytes = extent.end - width; moves.bytes > extent.begin; moves.bytes -= 2 * width)
        any |= ranks[packed_offset(&moves, 0, width)];
    return any;
}

/* The highest rank of a node that the episode reached after the action, with nothing blocked in
 * between. */
G_ALWAYS_INLINE static inline uint8_t farthest_rank(const struct ranking *ranking,
                                                    struct packed moves, struct extent extent,
                                                    size_t width)
{
    if (G_LIKELY(!touches_ranks(ranking, moves, extent, width)))
        return 0;
    const struct query *query = ranking->query;
    const uint8_t *ranks = ranking->ranks + moves.base;
    const uint8_t *marks = query->blocked_moves.count ? query->marks + moves.base : NULL;
    struct ids action_moves = ranking->action_moves;
    uint8_t farthest = 0;
    bool has_acted = false;
    for (moves.bytes = extent.begin; moves.bytes < extent.end; moves.bytes += width) {
        uint32_t move = packed_offset(&moves, 0, width);
        if (marks && marks[move] & MARK_BLOCKED) {
            has_acted = false;
        } else if (has_acted) {
            farthest = MAX(farthest, ranks[move]);
        } else if (is_among(action_moves, (uint32_t)moves.base + move)) {
            has_acted = true;
            /* The way around an unavailable action may lead back through the action's own node. */
            uint8_t rank = ranks[move] ? rank_of_end(ranking, (uint32_t)moves.base + move) : 0;
            farthest = MAX(farthest, rank);
        }
    }
    return farthest;
}

static void add_reacher(struct ranking *ranking, struct episode episode, uint8_t rank)
{
    if (rank > ranking->farthest) {
        g_array_set_size(ranking->reachers, 0);
        remove_ranks(ranking, rank);
        ranking->farthest = rank;
    }
    g_array_append_val(ranking->reachers, episode);
}

static void consider(struct ranking *ranking, const struct episode *episodes,
                     const struct extent *extents, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        const struct packed *moves = &episodes[i].segment->columns[COLUMN_MOVE];
        uint8_t rank = moves->width == 2 ? farthest_rank(ranking, *moves, extents[i], 2)
                                         : farthest_rank(ranking, *moves, extents[i], moves->width);
        if (rank)
            add_reacher(ranking, episodes[i], rank);
    }
}

/* Cuts the route down to its best rank, by the earlier reachers and what is left of the scan. */
static void narrow(struct ranking *ranking, struct scan *scan)
{
    g_autoptr(GArray) earlier = ranking->reachers;
    ranking->reachers = g_array_sized_new(false, false, sizeof(struct episode), 16);
    for (ranking->coarseness = 0;
         ranking->route.count > (uint32_t)UINT8_MAX << ranking->coarseness;)
        ranking->coarseness++;
    ranking->farthest = 1;
    enter_ranks(ranking);
    for (uint32_t i = 0; earlier && i < earlier->len; i++) {
        const struct episode *episode = &g_array_index(earlier, struct episode, i);
        consider(ranking, episode, (struct extent[]){episode_extent(*episode)}, 1);
    }
    while (scan_refill(scan))
        consider(ranking, scan->batch, scan->moves, scan->found);
    for (uint32_t i = 0; i < MIN(ranking->reachers->len, PREFETCHED_REACHERS); i++)
        episode_prefetch_recency(g_array_index(ranking->reachers, struct episode, i));
    struct ids best = nodes_of_ranks(ranking, ranking->farthest, ranking->farthest + 1);
    prefetch(node_name(ranking->query->memory, best.at[0]));
    remove_ranks(ranking, UINT8_MAX + 1);
    ranking->route = best;
}

bool subgoal_find(const struct query *query, struct claim *claim, struct ids route,
                  size_t max_terms, uint32_t *subgoal, struct evidence *evidence)
{
    struct scan scan;
    if (!query_scan(query, &scan,
                    (struct scan_filter){.moves = claim->action_moves,
                                         .selection = &query->selection,
                                         .layer = claim->layer}))
        return false;
    GArray *table = zeros_borrow(query->topology->move_count);
    struct ranking ranking = {query, claim->action_moves, route, .ranks = (uint8_t *)table->data};
    do
        narrow(&ranking, &scan);
    while (ranking.route.count > 1 && ranking.reachers->len);
    zeros_return(table);

    g_autoptr(GArray) reachers = ranking.reachers;
    g_autoptr(GArray) terms = terms_new();
    struct shortlist list = {.terms = terms, .limit = max_terms};
    for (uint32_t i = 0; i < reachers->len; i++)
        shortlist_offer(&list, g_array_index(reachers, struct episode, i), 1);
    shortlist_finish(&list);
    *evidence = (struct evidence){reachers->len, reachers->len, pool_copy_array(query->pool, terms),
                                  terms->len};
    if (reachers->len) {
        *subgoal = ranking.route.at[0];
        claim->goal_moves = moves_into(query->topology, *subgoal);
    }
    return true;
}
