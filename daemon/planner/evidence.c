#include "daemon/planner/evidence.h"

#include <math.h>
#include <stdlib.h>

#include "daemon/planner/votes.h"

/* Weights are summed in fixed point, which is exact and so the same in any order. */
static const double WEIGHT_SCALE = 0x1p60;

/* An episode's term, before the context. */
typedef double weigh_fn(const struct query *query, const struct claim *claim,
                        struct episode episode);

static double weigh_guided(const struct query *query, const struct claim *claim,
                           struct episode episode)
{
    struct approach approach = approach_begin(episode, query->marks);
    for (uint32_t move; approach_next(&approach, &move);)
        if (query->topology->moves[move].action == claim->action)
            return 1;
    return 0;
}

/* All that the published rules ask about one episode. */
struct reading {
    /* Twice the distance from the episode's middle to the nearest visit, or -1 without one. */
    int64_t goal_offset;
    int64_t end_offset;
    uint32_t visits;
    uint64_t pairs;
    bool took_action;
    bool began_with_action;
};

static void note_visit(int64_t *nearest, int64_t offset)
{
    if (*nearest < 0 || offset < *nearest)
        *nearest = offset;
}

/* Returns false if the episode is silenced or never visited a goal. */
static bool read_episode(const struct query *query, const struct claim *claim,
                         struct episode episode, struct reading *reading)
{
    const struct move *moves = query->topology->moves;
    struct range range = episode_moves(episode);
    bool ends_unknown = moves[episode_move_at(episode, range.end - 1)].to == NOWHERE;
    *reading = (struct reading){-1, -1, .visits = range.end - range.begin - ends_unknown};
    uint64_t end_visits = 0;
    for (int64_t t = 0; t < range.end - range.begin; t++) {
        uint32_t move = episode_move_at(episode, (uint32_t)(range.begin + t));
        int64_t offset = llabs(2 * t - (reading->visits - 1));
        if (query->marks[move] & MARK_BLOCKED)
            return false;
        if (query->marks[move] & MARK_GOAL) {
            note_visit(&reading->goal_offset, offset);
            reading->pairs += end_visits;
        }
        if (moves[move].to == claim->end) {
            note_visit(&reading->end_offset, offset);
            end_visits++;
        }
        if (moves[move].action == claim->action) {
            reading->took_action = true;
            reading->began_with_action |= t == 1;
        }
    }
    return reading->goal_offset >= 0;
}

static double graded_q(const struct reading *reading, int64_t offset)
{
    double deviations = ((double)offset / 2) / (reading->visits / 4.0);
    return offset < 0 ? 0 : exp(-deviations * deviations / 2);
}

static double weigh_published(const struct query *query, const struct claim *claim,
                              struct episode episode)
{
    struct reading reading;
    if (!read_episode(query, claim, episode, &reading))
        return 0;
    switch (query->request->rule) {
    case ENAD__V1__RULE__RULE_GRADED:
        return graded_q(&reading, reading.end_offset) * graded_q(&reading, reading.goal_offset);
    case ENAD__V1__RULE__RULE_ACTION_OCCURRED:
        return reading.took_action;
    case ENAD__V1__RULE__RULE_FIRST_ACTION:
        return reading.began_with_action;
    case ENAD__V1__RULE__RULE_PAIR_COUNT:
        return (double)reading.pairs;
    default:
        return reading.end_offset >= 0;
    }
}

static int compare_terms(const void *left, const void *right)
{
    const struct term *a = left;
    const struct term *b = right;
    if (a->weight != b->weight)
        return a->weight > b->weight ? -1 : 1;
    return is_newer(b->recency, a->recency) - is_newer(a->recency, b->recency);
}

/* Keeps the best terms by sorting a buffer of twice their number whenever it fills. */
struct shortlist {
    GArray *terms;
    size_t limit;
    /* Set once `limit` terms are known to be at least as good as `floor`. */
    bool full;
    struct term floor;
};

static void trim(struct shortlist *list)
{
    g_array_sort(list->terms, compare_terms);
    if (list->terms->len < list->limit || list->limit == 0)
        return;
    g_array_set_size(list->terms, (guint)list->limit);
    list->full = true;
    list->floor = g_array_index(list->terms, struct term, list->limit - 1);
}

static void offer(struct shortlist *list, struct episode episode, double weight)
{
    if (list->limit == 0)
        return;
    struct term term = {weight, episode_recency(episode),
                        (uint32_t)episode_get(episode, COLUMN_ANNOTATION)};
    if (list->full && compare_terms(&term, &list->floor) > 0)
        return;
    g_array_append_val(list->terms, term);
    if (list->terms->len >= (list->full ? 2 : 1) * list->limit)
        trim(list);
}

static bool gather(const struct query *query, const struct claim *claim, size_t max_terms,
                   struct evidence *evidence)
{
    weigh_fn *weigh = query_is_guided(query) ? weigh_guided : weigh_published;
    struct scan_filter filter = {
        .moves = query_links_ends(query) ? moves_into(query->topology, claim->end)
                                         : moves_of(query->topology, claim->action),
        .also = query->goal_moves,
        .through = query->last_sequence,
    };
    struct scan scan;
    if (!query_scan(query, &scan, filter))
        return false;

    g_autoptr(GArray) terms = g_array_sized_new(false, false, sizeof(struct term), 32);
    struct shortlist list = {.terms = terms, .limit = max_terms};
    *evidence = (struct evidence){0};
    unsigned __int128 total = 0;
    for (struct episode episode; scan_next(&scan, &episode);) {
        bool heard = selection_depth(&query->selection, episode) > claim->layer;
        double weight = heard ? weigh(query, claim, episode) : 0;
        if (weight == 0)
            continue;
        total += weight == 1 ? (uint64_t)WEIGHT_SCALE : (unsigned __int128)(weight * WEIGHT_SCALE);
        evidence->count++;
        offer(&list, episode, weight);
        if (evidence->count == claim->vote)
            break;
        if (claim->vote && list.full)
            scan_skip_older(&scan, list.floor.recency);
    }
    evidence->utility = (double)total / WEIGHT_SCALE;
    if (claim->vote)
        evidence->utility = (double)(evidence->count = claim->vote);
    trim(&list);
    evidence->term_count = terms->len;
    evidence->terms = memcpy(ARENA_ARRAY(query->arena, struct term, terms->len), terms->data,
                             terms->len * sizeof(struct term));
    return true;
}

static void flip_goal_marks(const struct query *query, struct ids moves)
{
    FOR_EACH_ID (move, moves)
        query->marks[move] ^= MARK_GOAL;
}

bool evidence_gather(const struct query *query, struct claim claim, size_t max_terms,
                     struct evidence *evidence)
{
    if (claim.subgoal == NOWHERE)
        return gather(query, &claim, max_terms, evidence);
    /* The marks are borrowed rather than copied: a large site has many. */
    struct query detour = *query;
    detour.goal_moves = moves_into(query->topology, claim.subgoal);
    flip_goal_marks(query, query->goal_moves);
    flip_goal_marks(query, detour.goal_moves);
    bool finished = gather(&detour, &claim, max_terms, evidence);
    flip_goal_marks(query, detour.goal_moves);
    flip_goal_marks(query, query->goal_moves);
    return finished;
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

bool evidence_find_subgoal(const struct query *query, struct claim *claim, struct ids route)
{
    struct scan scan;
    if (!query_scan(query, &scan,
                    (struct scan_filter){.moves = moves_of(query->topology, claim->action)}))
        return false;
    g_autofree uint32_t *ranks = g_new0(uint32_t, query->topology->node_count);
    for (uint32_t i = 0; i < route.count; i++)
        ranks[route.at[i]] = i + 1;
    uint32_t farthest = 0;
    for (struct episode episode; scan_next(&scan, &episode);) {
        if (selection_depth(&query->selection, episode) <= claim->layer)
            continue;
        uint32_t rank = farthest_rank(query, claim->action, episode, ranks);
        if (rank > farthest) {
            farthest = rank;
            claim->subgoal = route.at[rank - 1];
            claim->vote = 0;
        }
        claim->vote += rank > 0 && rank == farthest;
    }
    return true;
}
