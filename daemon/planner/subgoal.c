#include "daemon/planner/subgoal.h"

struct ranking {
    /* Per move, the place on the route of the node where it ends, from 1; or 0. */
    const uint32_t *ranks;
    const uint8_t *marks;
    struct ids action_moves;
};

/* All zeros, and to be left so. Clearing a fresh table would take longer than the search. */
static uint32_t *borrow_ranks(uint32_t count)
{
    static GPrivate key = G_PRIVATE_INIT((GDestroyNotify)g_array_unref);
    GArray *table = g_private_get(&key);
    if (!table)
        g_private_set(&key, table = g_array_new(false, true, sizeof(uint32_t)));
    return (uint32_t *)g_array_set_size(table, MAX(table->len, count))->data;
}

static void rank_moves(const struct topology *topology, struct ids route, uint32_t step,
                       uint32_t *ranks)
{
    for (uint32_t i = 0; i < route.count; i++)
        FOR_EACH_ID (move, moves_into(topology, route.at[i]))
            ranks[move] = step * (i + 1);
}

static bool is_among(struct ids moves, uint32_t move)
{
    bool found = false;
    FOR_EACH_ID (candidate, moves)
        found |= candidate == move;
    return found;
}

/* The highest rank of a node that the episode reached after the action. */
static uint32_t farthest_rank(const struct ranking *ranking, struct episode episode)
{
    struct range range = episode_moves(episode);
    uint32_t farthest = 0;
    bool after_action = false;
    for (uint32_t i = range.begin + 1; i < range.end; i++) {
        uint32_t move = episode_move_at(episode, i);
        uint32_t rank = ranking->ranks[move];
        after_action = (after_action || is_among(ranking->action_moves, move)) &&
                       !(ranking->marks[move] & MARK_BLOCKED);
        farthest = MAX(farthest, after_action ? rank : 0);
    }
    return farthest;
}

/* No less than farthest_rank, and far quicker: it ignores the order of the moves. */
G_ALWAYS_INLINE static inline uint32_t highest_rank(const uint32_t *ranks, const uint8_t *moves,
                                                    size_t width, uint32_t count)
{
    uint32_t highest = 0;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t move = 0;
        memcpy(&move, moves + i * width, width);
        highest = MAX(highest, ranks[move]);
    }
    return highest;
}

static uint32_t bound_rank(const struct ranking *ranking, struct episode episode)
{
    const struct packed *column = &episode.segment->columns[COLUMN_MOVE];
    struct range range = episode_moves(episode);
    const uint32_t *ranks = ranking->ranks + column->base;
    const uint8_t *moves = packed_address(column, range.begin + 1);
    uint32_t count = range.end - range.begin - 1;
    if (column->width == 2)
        return highest_rank(ranks, moves, 2, count);
    return column->width == 3 ? highest_rank(ranks, moves, 3, count) : UINT32_MAX;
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
    uint32_t *ranks = borrow_ranks(query->topology->move_count);
    rank_moves(query->topology, route, 1, ranks);
    struct ranking ranking = {ranks, query->marks, claim->action_moves};
    g_autoptr(GArray) reachers = g_array_sized_new(false, false, sizeof(struct episode), 16);
    uint32_t farthest = 1;
    for (struct episode episode; scan_next(&scan, &episode);) {
        uint32_t rank =
            bound_rank(&ranking, episode) >= farthest ? farthest_rank(&ranking, episode) : 0;
        if (rank < farthest)
            continue;
        if (rank > farthest)
            g_array_set_size(reachers, 0);
        farthest = rank;
        g_array_append_val(reachers, episode);
        prefetch(packed_address(&episode.segment->columns[COLUMN_START], episode.index));
        prefetch(packed_address(&episode.segment->columns[COLUMN_ID], episode.index));
    }
    rank_moves(query->topology, route, 0, ranks);

    g_autoptr(GArray) terms = terms_new();
    struct shortlist list = {.terms = terms, .limit = max_terms};
    for (uint32_t i = 0; i < reachers->len; i++)
        shortlist_offer(&list, g_array_index(reachers, struct episode, i), 1);
    shortlist_finish(&list);
    *evidence = (struct evidence){reachers->len, reachers->len,
                                  arena_copy_array(query->arena, terms), terms->len};
    if (reachers->len) {
        *subgoal = route.at[farthest - 1];
        claim->goal_moves = moves_into(query->topology, *subgoal);
    }
    return true;
}
