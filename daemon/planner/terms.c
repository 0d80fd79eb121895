#include "daemon/planner/terms.h"

#include <stdlib.h>

#include "daemon/planner/column.h"
#include "daemon/planner/votes.h"

struct claim claim_new(const struct query *query, uint32_t action, uint32_t end, enum layer layer)
{
    return (struct claim){
        .action_moves = action ? moves_of(query->topology, action) : (struct ids){0},
        .end_moves = query_links_ends(query) ? moves_into(query->topology, end) : (struct ids){0},
        .goal_moves = query->goal_moves,
        .end = end,
        .layer = layer,
    };
}

static double weigh_guided(const struct scales *scales, struct episode episode)
{
    const uint8_t *marks = scales->query->marks;
    struct approach approach = approach_begin(episode, marks);
    for (uint32_t move; approach_next(&approach, &move);)
        if (marks[move] & MARK_ACTION)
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

static int64_t offset_of(const struct reading *reading, int64_t position)
{
    return llabs(2 * position - (reading->visits - 1));
}

static void note_visit(int64_t *nearest, int64_t offset)
{
    if (*nearest < 0 || offset < *nearest)
        *nearest = offset;
}

/* Returns false if the episode is silenced. */
static bool read_episode(const struct query *query, struct episode episode, struct reading *reading)
{
    struct range range = episode_moves(episode);
    bool ends_unknown =
        query->topology->moves[episode_move_at(episode, range.end - 1)].to == NOWHERE;
    *reading = (struct reading){-1, -1, .visits = range.end - range.begin - ends_unknown};
    struct packed moves = episode.segment->columns[COLUMN_MOVE];
    uint64_t end_visits = 0;
    for (uint32_t t = 0; t < range.end - range.begin; t++) {
        uint8_t mark = query->marks[packed_get(&moves, range.begin + t)];
        if (!mark)
            continue;
        if (mark & MARK_BLOCKED)
            return false;
        if (mark & MARK_GOAL) {
            note_visit(&reading->goal_offset, offset_of(reading, t));
            reading->pairs += end_visits;
        }
        if (mark & MARK_END) {
            note_visit(&reading->end_offset, offset_of(reading, t));
            end_visits++;
        }
        reading->took_action |= mark & MARK_ACTION;
        reading->began_with_action |= t == 1 && mark & MARK_ACTION;
    }
    return true;
}

/* An entry of Q. */
static double strength(const struct query *query, const struct reading *reading, int64_t offset)
{
    if (offset < 0 || query->request->rule != ENAD__V1__RULE__RULE_GRADED)
        return offset >= 0;
    double deviations = ((double)offset / 2) / (reading->visits / 4.0);
    return exp(-deviations * deviations / 2);
}

static double sum_over_goals(const struct query *query, struct episode episode,
                             const struct reading *reading)
{
    /* Each visit to a goal, as its node and then its offset. */
    g_autoptr(GArray) visits = g_array_new(false, false, sizeof(uint64_t));
    struct range range = episode_moves(episode);
    for (uint32_t t = 0; t < range.end - range.begin; t++) {
        uint32_t move = episode_move_at(episode, range.begin + t);
        if (!(query->marks[move] & MARK_GOAL))
            continue;
        uint64_t visit =
            (uint64_t)query->topology->moves[move].to << 32 | (uint64_t)offset_of(reading, t);
        g_array_append_val(visits, visit);
    }
    g_array_sort(visits, compare_u64);
    const uint64_t *sorted = (const uint64_t *)visits->data;
    double sum = 0;
    for (uint32_t i = 0; i < visits->len; i++)
        if (i == 0 || sorted[i] >> 32 != sorted[i - 1] >> 32)
            sum += strength(query, reading, (uint32_t)sorted[i]);
    return sum;
}

static double code_state_of(const struct code_state *state, struct episode episode)
{
    return code_probe_count(&state->probe, episode) == state->peak ? state->peak : 0;
}

/* s[e] */
static double goal_state(const struct scales *scales, struct episode episode,
                         const struct reading *reading)
{
    const Enad__V1__PlanStepRequest *request = scales->query->request;
    if (scales->goal_states) {
        double total = 0;
        for (size_t i = 0; i < request->n_goal_codes; i++) {
            double state = code_state_of(&scales->goal_states[i], episode);
            total = request->sum_goals ? total + state : MAX(total, state);
        }
        return total;
    }
    if (request->n_goals == 0 && request->n_goal_codes == 0)
        return 1;
    if (request->sum_goals && reading->goal_offset >= 0)
        return sum_over_goals(scales->query, episode, reading);
    return strength(scales->query, reading, reading->goal_offset);
}

static double weigh_published(const struct scales *scales, struct episode episode)
{
    struct reading reading;
    if (!read_episode(scales->query, episode, &reading))
        return 0;
    double link;
    switch (scales->query->request->rule) {
    case ENAD__V1__RULE__RULE_PAIR_COUNT:
        return (double)reading.pairs;
    case ENAD__V1__RULE__RULE_ACTION_OCCURRED:
        link = reading.took_action;
        break;
    case ENAD__V1__RULE__RULE_FIRST_ACTION:
        link = reading.began_with_action;
        break;
    default:
        link = scales->end_state ? code_state_of(scales->end_state, episode)
                                 : strength(scales->query, &reading, reading.end_offset);
    }
    return link > 0 ? link * goal_state(scales, episode, &reading) : 0;
}

static double weigh_one(G_GNUC_UNUSED const struct scales *scales,
                        G_GNUC_UNUSED struct episode episode)
{
    return 1;
}

/* Then W and the goal's column of Q say all, and no episode need be read. */
static bool is_plain_count(const struct query *query, const struct claim *claim)
{
    const Enad__V1__PlanStepRequest *request = query->request;
    return (request->rule == ENAD__V1__RULE__RULE_OUTCOME ||
            request->rule == ENAD__V1__RULE__RULE_ACTION_OCCURRED) &&
           claim->set.words && query->blocked_moves.count == 0 && !request->sum_goals &&
           request->n_goal_codes == 0;
}

/* Where the action's column is dense, the terms are the bits that it shares with the goal's and the
 * context. */
static bool count_plainly(struct scales *scales)
{
    const struct query *query = scales->query;
    struct scan_filter *filter = &scales->filter;
    scales->weigh = weigh_one;
    filter->headers_only = true;
    if (!query->selection.layers || !column_is_dense(query->memory, filter->moves))
        return true;
    struct bit_column *column = column_obtain(query, filter->moves);
    if (!column)
        return false;
    scales->terms = episode_set_grown(query->memory, column->episodes);
    derived_unref(column);
    episode_set_intersect(scales->terms, filter->set);
    episode_set_intersect(scales->terms, query->selection.layers[filter->layer]);
    scales->vote = (uint32_t)episode_set_count(scales->terms);
    *filter =
        (struct scan_filter){.every_episode = true, .set = scales->terms, .headers_only = true};
    return effort_spend(query->effort, episode_set_bytes(scales->terms) / 4);
}

float *place_levels(const struct query *query, struct point point)
{
    float *levels = POOL_ZEROS(query->pool, float, query->memory->site.space->cells.count);
    g_autoptr(GArray) scratch = neighbours_new();
    /* A waypoint of an earlier arena may have no place in this one. */
    if (!isnan(point.x))
        space_activate(query->memory->site.space, point, levels, scratch);
    return levels;
}

double place_state(const struct query *query, struct episode episode, const float *levels)
{
    const struct fingerprint *fingerprint =
        fingerprints_find(query->memory->fingerprints, episode_get(episode, COLUMN_SEQUENCE));
    double state = 0;
    for (uint32_t i = 0; fingerprint && i < fingerprint->count; i++)
        state += (double)fingerprint->activities[i].level * levels[fingerprint->activities[i].cell];
    struct reading reading;
    return state > 0 && (!query->blocked_moves.count || read_episode(query, episode, &reading))
               ? state
               : 0;
}

static double weigh_place(const struct scales *scales, struct episode episode)
{
    double goal = place_state(scales->query, episode, scales->goal_levels);
    return goal > 0 ? goal * place_state(scales->query, episode, scales->end_levels) : 0;
}

static bool find_peak(struct scales *scales, const Enad__V1__Code *code, struct code_state *state)
{
    const struct query *query = scales->query;
    *state = (struct code_state){code_probe_new(query->memory, code, query->pool), 0};
    struct scan scan;
    if (scales->peak_count < scales->claim->peak_count) {
        state->peak = scales->claim->peaks[scales->peak_count];
    } else if (query_scan(
                   query, &scan,
                   (struct scan_filter){.every_episode = true, .through = query->last_sequence})) {
        for (struct episode episode; state->peak < code->n_bits && scan_next(&scan, &episode);) {
            uint32_t count = code_probe_count(&state->probe, episode);
            state->peak = MAX(state->peak, count);
        }
    } else {
        return false;
    }
    scales->peaks[scales->peak_count++] = state->peak;
    return true;
}

static bool prepare_codes(struct scales *scales)
{
    const struct query *query = scales->query;
    const Enad__V1__PlanStepRequest *request = query->request;
    scales->filter.set = (struct episode_set){0};
    scales->goal_states = POOL_ARRAY(query->pool, struct code_state, request->n_goal_codes);
    scales->peaks = POOL_ARRAY(query->pool, uint32_t, request->n_goal_codes + 1);
    for (size_t i = 0; i < request->n_goal_codes; i++)
        if (!find_peak(scales, request->goal_codes[i], &scales->goal_states[i]))
            return false;
    const Enad__V1__Code *end =
        code_of_node(query->memory->catalog, query->memory->sizes, scales->claim->end, query->pool);
    if (!end || !query_links_ends(query))
        return true;
    scales->filter.every_episode = true;
    scales->end_state = POOL_ARRAY(query->pool, struct code_state, 1);
    return find_peak(scales, end, scales->end_state);
}

static void flip_marks(const struct query *query, struct ids moves, enum mark mark)
{
    FOR_EACH_ID (move, moves)
        query->marks[move] ^= mark;
}

/* The marks are borrowed rather than copied: a large site has many. */
static void flip_claim(const struct query *query, const struct claim *claim)
{
    flip_marks(query, claim->action_moves, MARK_ACTION);
    flip_marks(query, claim->end_moves, MARK_END);
    if (claim->goal_moves.at == query->goal_moves.at)
        return;
    flip_marks(query, query->goal_moves, MARK_GOAL);
    flip_marks(query, claim->goal_moves, MARK_GOAL);
}

bool scales_open(struct scales *scales, const struct query *query, const struct claim *claim)
{
    const Enad__V1__PlanStepRequest *request = query->request;
    flip_claim(query, claim);
    *scales = (struct scales){
        .query = query,
        .claim = claim,
        .vote = claim->vote,
        .weigh = query_is_guided(query) ? weigh_guided : weigh_published,
        .filter =
            {
                .moves = query_links_ends(query) ? claim->end_moves : claim->action_moves,
                .set = claim->set,
                .selection = &query->selection,
                .layer = claim->layer,
                .through = query->last_sequence,
            },
    };
    if (query_is_guided(query))
        return true;
    if (!request->goal_pose && is_plain_count(query, claim))
        return count_plainly(scales);
    if (request->goal_pose) {
        scales->weigh = weigh_place;
        scales->filter.every_episode = true;
        scales->goal_levels = place_levels(query, point_of(request->goal_pose));
        scales->end_levels = place_levels(query, query->topology->positions[claim->end]);
    }
    bool uses_codes = request->n_goal_codes && request->rule != ENAD__V1__RULE__RULE_GRADED &&
                      request->rule != ENAD__V1__RULE__RULE_PAIR_COUNT;
    return !uses_codes || prepare_codes(scales);
}

void scales_close(const struct scales *scales)
{
    flip_claim(scales->query, scales->claim);
    g_free(scales->terms.words);
}
