#include "daemon/paper/terms.h"

#include <stdlib.h>

#include "daemon/memory/codes.h"

/* The paper's state for a code: z[e] where that is the peak, and 0 elsewhere. */
struct code_state {
    struct code_probe probe;
    uint32_t peak;
};

/* What the terms of one utility are worked out from. */
struct states {
    const struct paper_query *query;
    /* With goal codes. */
    struct code_state *goal_states;
    struct code_state *end_state;
    /* With a goal pose, per place cell. */
    float *goal_levels;
    float *end_levels;
};

struct subject subject_new(const struct paper_query *query, uint32_t action, uint32_t end,
                           enum layer layer)
{
    const struct topology *topology = query->selection->memory->topology;
    return (struct subject){
        .action_moves = action ? moves_of(topology, action) : (struct ids){0},
        .end_moves =
            rule_links_ends(query->rule.kind) ? moves_into(topology, end) : (struct ids){0},
        .end = end,
        .layer = layer,
    };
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
static bool read_episode(const struct paper_query *query, struct episode episode,
                         struct reading *reading)
{
    struct range range = episode_moves(episode);
    bool ends_unknown =
        query->selection->memory->topology->moves[episode_move_at(episode, range.end - 1)].to ==
        NOWHERE;
    *reading = (struct reading){-1, -1, .visits = range.end - range.begin - ends_unknown};
    struct packed moves = episode.segment->columns[COLUMN_MOVE];
    uint64_t end_visits = 0;
    for (uint32_t t = 0; t < range.end - range.begin; t++) {
        uint8_t mark = query->marks->of[packed_get(&moves, range.begin + t)];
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
static double strength(const struct paper_query *query, const struct reading *reading,
                       int64_t offset)
{
    if (offset < 0 || query->rule.kind != ENAD__V1__RULE__RULE_GRADED)
        return offset >= 0;
    double deviations = ((double)offset / 2) / (reading->visits / 4.0);
    return exp(-deviations * deviations / 2);
}

static double sum_over_goals(const struct paper_query *query, struct episode episode,
                             const struct reading *reading)
{
    /* Each visit to a goal, as its node and then its offset. */
    g_autoptr(GArray) visits = g_array_new(false, false, sizeof(uint64_t));
    struct range range = episode_moves(episode);
    for (uint32_t t = 0; t < range.end - range.begin; t++) {
        uint32_t move = episode_move_at(episode, range.begin + t);
        if (!(query->marks->of[move] & MARK_GOAL))
            continue;
        uint64_t visit = (uint64_t)query->selection->memory->topology->moves[move].to << 32 |
                         (uint64_t)offset_of(reading, t);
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
static double goal_state(const struct states *states, struct episode episode,
                         const struct reading *reading)
{
    const struct paper_rule *rule = &states->query->rule;
    if (states->goal_states) {
        double total = 0;
        for (size_t i = 0; i < rule->goal_code_count; i++) {
            double state = code_state_of(&states->goal_states[i], episode);
            total = rule->sums_goals ? total + state : MAX(total, state);
        }
        return total;
    }
    if (!rule->has_goals)
        return 1;
    if (rule->sums_goals && reading->goal_offset >= 0)
        return sum_over_goals(states->query, episode, reading);
    return strength(states->query, reading, reading->goal_offset);
}

/* W[a,e] s[e] */
static double weigh_visits(void *data, struct episode episode)
{
    const struct states *states = data;
    struct reading reading;
    if (!read_episode(states->query, episode, &reading))
        return 0;
    double link;
    switch (states->query->rule.kind) {
    case ENAD__V1__RULE__RULE_PAIR_COUNT:
        return (double)reading.pairs;
    case ENAD__V1__RULE__RULE_ACTION_OCCURRED:
        link = reading.took_action;
        break;
    case ENAD__V1__RULE__RULE_FIRST_ACTION:
        link = reading.began_with_action;
        break;
    default:
        link = states->end_state ? code_state_of(states->end_state, episode)
                                 : strength(states->query, &reading, reading.end_offset);
    }
    return link > 0 ? link * goal_state(states, episode, &reading) : 0;
}

float *place_levels(const struct paper_query *query, struct point point)
{
    float *levels =
        POOL_ZEROS(query->pool, float, query->selection->memory->site.space->cells.count);
    g_autoptr(GArray) scratch = neighbours_new();
    /* A waypoint of an earlier arena may have no place in this one. */
    if (!isnan(point.x))
        space_activate(query->selection->memory->site.space, point, levels, scratch);
    return levels;
}

double place_state(const struct paper_query *query, struct episode episode, const float *levels)
{
    const struct fingerprint *fingerprint = fingerprints_find(
        query->selection->memory->fingerprints, episode_get(episode, COLUMN_SEQUENCE));
    double state = 0;
    for (uint32_t i = 0; fingerprint && i < fingerprint->count; i++)
        state += (double)fingerprint->activities[i].level * levels[fingerprint->activities[i].cell];
    return state > 0 && passes_nothing_blocked(query->marks, episode) ? state : 0;
}

static double weigh_places(void *data, struct episode episode)
{
    const struct states *states = data;
    double goal = place_state(states->query, episode, states->goal_levels);
    return goal > 0 ? goal * place_state(states->query, episode, states->end_levels) : 0;
}

/* The largest overlap of any episode with the code, active or not. */
static uint32_t find_peak(const struct paper_query *query, const Enad__V1__Code *code,
                          const struct code_probe *probe)
{
    uint32_t peak = 0;
    struct scan scan;
    scan_begin(&scan, (struct scan_filter){query->selection->memory, .every_episode = true,
                                           .through = query->last_sequence});
    for (struct episode episode; peak < code->n_bits && scan_next(&scan, &episode);) {
        uint32_t count = code_probe_count(probe, episode);
        peak = MAX(peak, count);
    }
    return peak;
}

static void prepare_codes(struct states *states, struct subject *subject)
{
    const struct paper_query *query = states->query;
    const struct memory *memory = query->selection->memory;
    size_t goals = query->rule.goal_code_count;
    const Enad__V1__Code *end =
        rule_links_ends(query->rule.kind)
            ? code_of_node(memory->catalog, memory->sizes, subject->end, query->pool)
            : NULL;
    size_t count = goals + (end != NULL);
    uint32_t *peaks = POOL_ARRAY(query->pool, uint32_t, count);
    states->goal_states = POOL_ARRAY(query->pool, struct code_state, count);
    states->end_state = end ? &states->goal_states[goals] : NULL;
    for (size_t i = 0; i < count; i++) {
        const Enad__V1__Code *code = i < goals ? query->rule.goal_codes[i] : end;
        struct code_probe probe = code_probe_new(memory, code, query->pool);
        peaks[i] = i < subject->peak_count ? subject->peaks[i] : find_peak(query, code, &probe);
        states->goal_states[i] = (struct code_state){probe, peaks[i]};
    }
    subject->peaks = peaks;
    subject->peak_count = count;
}

struct evidence paper_evidence(const struct paper_query *query, struct subject *subject,
                               size_t max_terms)
{
    const struct paper_rule *rule = &query->rule;
    struct states states = {.query = query};
    struct term_source source = {
        {query->selection->memory,
         rule_links_ends(rule->kind) ? subject->end_moves : subject->action_moves,
         .set = query->goal_visitors, .selection = query->selection, .layer = subject->layer,
         .through = query->last_sequence},
        weigh_visits,
        .data = &states,
    };
    if (rule->goal_pose) {
        states.goal_levels = place_levels(query, point_of(rule->goal_pose));
        states.end_levels =
            place_levels(query, query->selection->memory->topology->positions[subject->end]);
        source.weigh = weigh_places;
    } else if (rule->goal_code_count && rule->kind != ENAD__V1__RULE__RULE_GRADED &&
               rule->kind != ENAD__V1__RULE__RULE_PAIR_COUNT) {
        prepare_codes(&states, subject);
        source.filter.set = (struct episode_set){0};
    }
    source.filter.every_episode = rule->goal_pose || states.end_state;
    marks_set(query->marks, subject->action_moves, MARK_ACTION);
    marks_set(query->marks, subject->end_moves, MARK_END);
    struct evidence evidence = evidence_gather(source, max_terms, query->pool);
    marks_unset(query->marks, subject->action_moves, MARK_ACTION);
    marks_unset(query->marks, subject->end_moves, MARK_END);
    return evidence;
}
