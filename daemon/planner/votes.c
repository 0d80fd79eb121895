#include "daemon/planner/votes.h"

enum {
    /* Goals that more than one in this many episodes visit get an episode set of their voters. */
    DENSE_GOAL_SHARE = 64,
    /* A smaller lead is never significant. */
    MIN_STRONG_VOTE = 5,
};

/* Counts being brought up to date. */
struct ballot {
    const struct query *query;
    const struct votes *old;
    /* The marks as `old` saw them. */
    const uint8_t *old_marks;
    /* NULL until something changes. */
    uint32_t *counts[LAYER_COUNT];
    /* Per action, the last reading that counted for it, since an episode votes only once. */
    uint32_t *last_reading;
    uint32_t readings;
    struct episode_set voters;
    /* Per node. */
    bool *is_contested;
};

static void open_ballot(struct ballot *ballot)
{
    uint32_t actions = ballot->query->topology->action_count;
    const struct memory *memory = ballot->query->memory;
    if (ballot->old->voters.words)
        ballot->voters = episode_set_grown(memory, ballot->old->voters);
    else if (!ballot->old->bytes &&
             moves_are_common(memory, ballot->query->goal_moves, DENSE_GOAL_SHARE))
        ballot->voters = episode_set_new(memory);
    ballot->is_contested = g_new0(bool, ballot->query->topology->node_count);
    FOR_EACH_ID (node, ballot->old->contested_nodes)
        ballot->is_contested[node] = true;
    ballot->last_reading = g_new0(uint32_t, actions);
    for (uint32_t layer = 0; layer < selection_layer_count(&ballot->query->selection); layer++)
        ballot->counts[layer] = packed_expand(&ballot->old->counts[layer], actions);
}

static void cast(struct ballot *ballot, struct episode episode, uint32_t depth,
                 const uint8_t *marks, int vote)
{
    if (depth == 0)
        return;
    if (!ballot->last_reading)
        open_ballot(ballot);
    const struct move *moves = ballot->query->topology->moves;
    uint32_t reading = ++ballot->readings;
    uint32_t *last_reading = ballot->last_reading;
    uint32_t *active = ballot->counts[LAYER_ACTIVE];
    uint32_t *preferred = depth > LAYER_PREFERRED ? ballot->counts[LAYER_PREFERRED] : NULL;
    bool voted = false;
    struct approach approach = approach_begin(episode, marks);
    for (uint32_t move; approach_next(&approach, &move); voted = true) {
        uint32_t action = moves[move].action;
        uint32_t weight = last_reading[action] != reading ? (uint32_t)vote : 0;
        last_reading[action] = reading;
        active[action] +=
            weight; // NOLINT(clang-analyzer-core.NullDereference): the ballot is open.
        if (preferred)
            preferred[action] += weight;
        if (G_UNLIKELY(weight == 1 && (active[action] == MIN_STRONG_VOTE ||
                                       (preferred && preferred[action] == 1))))
            ballot->is_contested[ballot->query->topology->actions[action].node] = true;
    }
    if (voted && ballot->voters.words)
        episode_set_add(ballot->voters,
                        sequence_at(segment_sequencer(episode.segment), episode.index));
}

static void add_difference(GArray *difference, struct ids set, struct ids without)
{
    FOR_EACH_ID (id, set)
        if (!id_set_has(without, id))
            id_array_add(difference, id);
}

static void recast(struct episode episode, uint32_t old_depth, uint32_t depth, void *data)
{
    struct ballot *ballot = data;
    cast(ballot, episode, old_depth, ballot->old_marks, -1);
    cast(ballot, episode, depth, ballot->old_marks, +1);
}

/* An episode votes exactly if it made an open move into a goal. So the voters stay the same unless
 * such a move has changed, and they are far more than pass one closure. */
static struct episode_set find_lasting_voters(const struct ballot *ballot, struct ids changed)
{
    FOR_EACH_ID (move, changed)
        if (ballot->query->marks[move] & MARK_GOAL)
            return (struct episode_set){0};
    return ballot->last_reading ? ballot->voters : ballot->old->voters;
}

/* Recounts the old episodes that have been revised, or that pass something which has since been
 * closed or opened. */
static bool recount(struct ballot *ballot, struct version then)
{
    const struct query *query = ballot->query;
    g_autoptr(GArray) changed = id_array_new();
    add_difference(changed, query->blocked_moves, ballot->old->blocked_moves);
    add_difference(changed, ballot->old->blocked_moves, query->blocked_moves);
    g_autofree uint8_t *old_marks =
        changed->len ? g_memdup2(query->marks, query->topology->move_count) : NULL;
    FOR_EACH_ID (move, old_marks ? ids_of(changed) : (struct ids){0})
        old_marks[move] ^= MARK_BLOCKED;
    ballot->old_marks = old_marks ? old_marks : query->marks;
    selection_for_each_change(&query->selection, then, recast, ballot);
    if (!old_marks || then.imprints == 0)
        return true;

    struct episode_set voters = find_lasting_voters(ballot, ids_of(changed));
    struct episode_set passers =
        voters.words ? (struct episode_set){0} : episode_set_new(query->memory);
    if (passers.words)
        episode_set_add_moves(passers, query->memory, ids_of(changed), 0);
    struct scan_filter filter = {.moves = voters.words ? ids_of(changed) : query->goal_moves,
                                 .set = voters.words ? voters : passers,
                                 .selection = &query->selection,
                                 .through = then.imprints};
    struct scan scan;
    bool affordable = query_scan(query, &scan, filter);
    for (struct episode episode; affordable && scan_next(&scan, &episode);) {
        uint32_t depth = selection_depth(&query->selection, episode);
        cast(ballot, episode, depth, old_marks, -1);
        cast(ballot, episode, depth, query->marks, +1);
    }
    g_free(passers.words);
    return affordable;
}

static bool count_new(struct ballot *ballot, uint64_t last_counted)
{
    const struct query *query = ballot->query;
    struct scan scan;
    if (!query_scan(query, &scan,
                    (struct scan_filter){.moves = query->goal_moves,
                                         .selection = &query->selection,
                                         .after = last_counted}))
        return false;
    for (struct episode episode; scan_next(&scan, &episode);)
        cast(ballot, episode, selection_depth(&query->selection, episode), query->marks, +1);
    return true;
}

static void clear_votes(void *data)
{
    struct votes *votes = data;
    g_bytes_unref(votes->bytes);
    g_free(votes->voters.words);
    g_free((void *)votes->contested_nodes.at);
    g_free((void *)votes->blocked_moves.at);
}

static struct ids list_contested(const struct ballot *ballot)
{
    uint32_t node_count = ballot->query->topology->node_count;
    uint32_t *nodes = g_new(uint32_t, node_count);
    uint32_t count = 0;
    for (uint32_t node = 1; node < node_count; node++) {
        nodes[count] = node;
        count += ballot->is_contested[node];
    }
    return (struct ids){g_renew(uint32_t, nodes, count), count};
}

static struct votes *close_ballot(struct ballot *ballot)
{
    const struct query *query = ballot->query;
    if (!ballot->last_reading)
        open_ballot(ballot);
    GByteArray *out = g_byte_array_new();
    for (int layer = 0; layer < LAYER_COUNT; layer++)
        packed_append_u32(out, ballot->counts[layer],
                          ballot->counts[layer] ? query->topology->action_count : 0);

    struct votes *votes = derived_new(sizeof(*votes), clear_votes);
    votes->bytes = packed_finish(out);
    size_t length;
    const uint8_t *next = g_bytes_get_data(votes->bytes, &length);
    const uint8_t *end = next + length;
    for (int layer = 0; layer < LAYER_COUNT; layer++)
        next = packed_open(&votes->counts[layer], next, end);
    size_t blocked_bytes = query->blocked_moves.count * sizeof(uint32_t);
    votes->blocked_moves =
        (struct ids){g_memdup2(query->blocked_moves.at, blocked_bytes), query->blocked_moves.count};
    votes->contested_nodes = list_contested(ballot);
    votes->voters = ballot->voters;
    ballot->voters.words = NULL;
    votes->derived.bytes += length + blocked_bytes + episode_set_bytes(votes->voters) +
                            votes->contested_nodes.count * sizeof(uint32_t);
    return votes;
}

static void *derive_votes(const void *old, struct version then, void *data)
{
    static const struct votes EMPTY;
    const struct query *query = data;
    struct ballot ballot = {.query = query, .old = old ? old : &EMPTY};
    bool same_blocks = old && ids_equal(ballot.old->blocked_moves, query->blocked_moves);
    struct votes *votes = NULL;
    if ((!old || (query_affords_changes(query, then) && recount(&ballot, then))) &&
        count_new(&ballot, then.imprints))
        votes = same_blocks && !ballot.last_reading ? derived_ref(old) : close_ballot(&ballot);
    for (int layer = 0; layer < LAYER_COUNT; layer++)
        g_free(ballot.counts[layer]);
    g_free(ballot.last_reading);
    g_free(ballot.voters.words);
    g_free(ballot.is_contested);
    return votes;
}

static const struct recipe RECIPE = {.derive = derive_votes};

struct votes *votes_obtain(const struct query *query)
{
    return query_obtain(query, KEY_JOURNEY, &RECIPE, (void *)query);
}
