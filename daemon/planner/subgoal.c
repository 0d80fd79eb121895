#include "daemon/planner/subgoal.h"

/* Ranks are bytes, so that their table stays in the processor's nearest cache. On a longer route
 * several nodes share a rank, and the search is repeated among those of the best. */
struct ranking {
    const struct query *query;
    struct ids action_moves;
    struct ids route;
    uint32_t nodes_per_rank;
    /* Per move, the rank of the node where it ends, from 1; or 0 if that is below `farthest`. */
    uint8_t *ranks;
    /* The highest rank reached so far, and the episodes that did. */
    uint32_t farthest;
    GArray *reachers;
};

/* All zeros, and to be left so. Clearing a fresh table would take longer than the search. */
static uint8_t *borrow_ranks(uint32_t count)
{
    static GPrivate key = G_PRIVATE_INIT((GDestroyNotify)g_array_unref);
    GArray *table = g_private_get(&key);
    if (!table)
        g_private_set(&key, table = g_array_new(false, true, sizeof(uint8_t)));
    return (uint8_t *)g_array_set_size(table, MAX(table->len, count))->data;
}

static struct ids nodes_of_rank(const struct ranking *ranking, uint32_t rank)
{
    uint32_t first = MIN((rank - 1) * ranking->nodes_per_rank, ranking->route.count);
    return (struct ids){ranking->route.at + first,
                        MIN(ranking->nodes_per_rank, ranking->route.count - first)};
}

/* Enters the ranks from `farthest` up to `end` in the table, or takes them out. */
static void enter_ranks(const struct ranking *ranking, uint32_t end, bool present)
{
    struct groups moves_by_end = ranking->query->topology->moves_by_end;
    uint8_t *restrict ranks = ranking->ranks;
    for (uint32_t rank = ranking->farthest; rank < end; rank++)
        FOR_EACH_ID (node, nodes_of_rank(ranking, rank))
            FOR_EACH_ID (move, groups_get(&moves_by_end, node))
                ranks[move] = present ? (uint8_t)rank : 0;
}

static bool is_among(struct ids moves, uint32_t move)
{
    bool found = false;
    FOR_EACH_ID (candidate, moves)
        found |= candidate == move;
    return found;
}

/* The highest rank of a node that the episode reached after the action. Most episodes touch no
 * ranked node at all, and most of the others only before the action. */
G_ALWAYS_INLINE static inline uint8_t rank_by_width(const struct ranking *ranking,
                                                    struct packed moves, struct range range,
                                                    uint32_t width)
{
    const uint8_t *ranks = ranking->ranks;
    uint8_t any = 0;
#pragma GCC unroll 8
    for (size_t i = range.begin + 1; i < range.end; i++)
        any |= (ranks + moves.base)[packed_offset(&moves, i, width)];
    if (!any)
        return 0;
    while (!is_among(ranking->action_moves,
                     (uint32_t)moves.base + packed_offset(&moves, range.begin, width)))
        range.begin++;
    const uint8_t *marks = ranking->query->blocked_moves.count ? ranking->query->marks : NULL;
    uint8_t farthest = 0;
    uint8_t open = 0;
    for (size_t i = range.begin; i < range.end; i++) {
        uint32_t move = (uint32_t)moves.base + packed_offset(&moves, i, width);
        open = !marks                                  ? UINT8_MAX
               : marks[move] & MARK_BLOCKED            ? 0
               : is_among(ranking->action_moves, move) ? UINT8_MAX
                                                       : open;
        farthest = MAX(farthest, ranks[move] & open);
    }
    return farthest;
}

G_ALWAYS_INLINE static inline uint8_t farthest_rank(const struct ranking *ranking,
                                                    struct episode episode)
{
    struct packed moves = episode.segment->columns[COLUMN_MOVE];
    struct range range = episode_moves(episode);
    return moves.width == 2 ? rank_by_width(ranking, moves, range, 2)
                            : rank_by_width(ranking, moves, range, moves.width);
}

static void add_reacher(struct ranking *ranking, struct episode episode, uint8_t rank)
{
    if (rank > ranking->farthest) {
        g_array_set_size(ranking->reachers, 0);
        enter_ranks(ranking, rank, false);
        ranking->farthest = rank;
    }
    g_array_append_val(ranking->reachers, episode);
    prefetch(packed_address(&episode.segment->columns[COLUMN_START], episode.index));
    prefetch(packed_address(&episode.segment->columns[COLUMN_ID], episode.index));
}

static inline void consider(struct ranking *ranking, struct episode episode)
{
    uint8_t rank = farthest_rank(ranking, episode);
    if (rank)
        add_reacher(ranking, episode, rank);
}

/* Cuts the route down to its best rank, by the earlier reachers and what is left of the scan. */
static void narrow(struct ranking *ranking, struct scan *scan)
{
    g_autoptr(GArray) earlier = ranking->reachers;
    ranking->reachers = g_array_sized_new(false, false, sizeof(struct episode), 16);
    ranking->nodes_per_rank = (ranking->route.count + UINT8_MAX - 1) / UINT8_MAX;
    ranking->farthest = 1;
    uint32_t end = MIN(ranking->route.count, UINT8_MAX) + 1;
    enter_ranks(ranking, end, true);
    for (uint32_t i = 0; earlier && i < earlier->len; i++)
        consider(ranking, g_array_index(earlier, struct episode, i));
    for (struct episode episode; scan_next(scan, &episode);)
        consider(ranking, episode);
    enter_ranks(ranking, end, false);
    ranking->route = nodes_of_rank(ranking, ranking->farthest);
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
    struct ranking ranking = {query, claim->action_moves, route,
                              .ranks = borrow_ranks(query->topology->move_count)};
    do
        narrow(&ranking, &scan);
    while (ranking.route.count > 1 && ranking.reachers->len);

    g_autoptr(GArray) reachers = ranking.reachers;
    g_autoptr(GArray) terms = terms_new();
    struct shortlist list = {.terms = terms, .limit = max_terms};
    for (uint32_t i = 0; i < reachers->len; i++)
        shortlist_offer(&list, g_array_index(reachers, struct episode, i), 1);
    shortlist_finish(&list);
    *evidence = (struct evidence){reachers->len, reachers->len,
                                  arena_copy_array(query->arena, terms), terms->len};
    if (reachers->len) {
        *subgoal = ranking.route.at[0];
        claim->goal_moves = moves_into(query->topology, *subgoal);
    }
    return true;
}
