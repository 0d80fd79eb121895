#include "daemon/evidence/votes.h"

enum {
    /* Goals that more than one in this many episodes visit get an episode set of their voters. */
    DENSE_GOAL_SHARE = 64,
};

/* Counts being brought up to date. */
struct ballot {
    const struct selection *selection;
    const struct topology *topology;
    const struct marks *marks;
    const struct votes *old;
    /* The marks as `old` saw them. */
    const uint8_t *old_marks;
    /* NULL until something changes. */
    uint32_t *counts[LAYER_COUNT];
    /* Per action, the last reading that counted for it, since an episode votes only once. */
    uint32_t *last_reading;
    uint32_t readings;
    struct episode_set voters;
    /* Per node: whether an action there has had a vote, and the last stretch of an episode that
     * arrived there. A stretch ends at a goal. */
    bool *has_votes;
    uint32_t *last_stretch;
    uint32_t stretches;
};

static void open_ballot(struct ballot *ballot)
{
    uint32_t actions = ballot->topology->action_count;
    const struct memory *memory = ballot->selection->memory;
    if (ballot->old->voters.words)
        ballot->voters = episode_set_grown(memory, ballot->old->voters);
    else if (!ballot->old->packed_counts &&
             scan_count_makers(memory, ballot->marks->goal_moves) * DENSE_GOAL_SHARE >
                 memory->episode_count)
        ballot->voters = episode_set_new(memory);
    ballot->has_votes = g_new0(bool, ballot->topology->node_count);
    FOR_EACH_ID (node, ballot->old->counts.nodes)
        ballot->has_votes[node] = true;
    ballot->last_stretch = g_new0(uint32_t, ballot->topology->node_count);
    ballot->last_reading = g_new0(uint32_t, actions);
    for (uint32_t layer = 0; layer < selection_layer_count(ballot->selection); layer++)
        ballot->counts[layer] = packed_expand(&ballot->old->counts.of[layer], actions);
}

static inline void count_vote(struct ballot *ballot, uint32_t action, uint32_t depth, int vote)
{
    if (ballot->last_reading[action] == ballot->readings)
        return;
    ballot->last_reading[action] = ballot->readings;
    for (uint32_t layer = 0; layer < depth; layer++)
        ballot->counts[layer][action] += (uint32_t)vote;
}

/* Reads the episode from its end. */
static void cast(struct ballot *ballot, struct episode episode, uint32_t depth,
                 const uint8_t *marks, int vote)
{
    if (depth == 0)
        return;
    if (!ballot->last_reading)
        open_ballot(ballot);
    g_assert(ballot->counts[depth - 1]);
    const struct topology *topology = ballot->topology;
    const struct packed moves = episode.segment->columns[COLUMN_MOVE];
    uint32_t first_stretch = ballot->stretches;
    uint32_t stretch = 0;
    ballot->readings++;
    for (struct range range = episode_moves(episode); --range.end > range.begin;) {
        uint32_t move = (uint32_t)packed_get(&moves, range.end);
        if (marks[move] & (MARK_GOAL | MARK_BLOCKED))
            stretch = marks[move] & MARK_BLOCKED ? 0 : ++ballot->stretches;
        if (!stretch)
            continue;
        struct move parts = topology->moves[move];
        uint32_t origin = topology->moves[packed_get(&moves, range.end - 1)].to;
        ballot->last_stretch[parts.to] = stretch;
        if (ballot->last_stretch[origin] != stretch && !topology->failures[move]) {
            count_vote(ballot, parts.action, depth, vote);
            ballot->has_votes[origin] = true;
        }
    }
    if (vote > 0 && ballot->stretches != first_stretch && ballot->voters.words)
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
        if (ballot->marks->of[move] & MARK_GOAL)
            return (struct episode_set){0};
    return ballot->last_reading ? ballot->voters : ballot->old->voters;
}

/* Recounts the old episodes that have been revised, or that pass something which has since been
 * closed or opened. */
static void recount(struct ballot *ballot, struct version then)
{
    g_autoptr(GArray) changed = id_array_new();
    add_difference(changed, ballot->marks->blocked_moves, ballot->old->blocked_moves);
    add_difference(changed, ballot->old->blocked_moves, ballot->marks->blocked_moves);
    bool has_forgotten = memory_has_forgotten_since(ballot->selection->memory, then.number);
    g_autofree uint8_t *old_marks = changed->len || has_forgotten
                                        ? g_memdup2(ballot->marks->of, ballot->topology->move_count)
                                        : NULL;
    FOR_EACH_ID (move, old_marks ? ids_of(changed) : (struct ids){0})
        old_marks[move] ^= MARK_BLOCKED;
    /* A move that only forgotten episodes made is no longer among those into the goal. */
    FOR_EACH_ID (move, has_forgotten ? ballot->old->goal_moves : (struct ids){0})
        old_marks[move] |= MARK_GOAL;
    ballot->old_marks = old_marks ? old_marks : ballot->marks->of;
    selection_for_each_change(ballot->selection, then, ballot->old->window, recast, ballot);
    if (!changed->len || then.imprints == 0)
        return;

    struct episode_set voters = find_lasting_voters(ballot, ids_of(changed));
    struct episode_set passers =
        voters.words ? (struct episode_set){0} : episode_set_new(ballot->selection->memory);
    if (passers.words)
        episode_set_add_moves(passers, ballot->selection->memory, ids_of(changed), 0);
    struct scan scan;
    scan_begin(&scan,
               (struct scan_filter){ballot->selection->memory,
                                    voters.words ? ids_of(changed) : ballot->marks->goal_moves,
                                    .set = voters.words ? voters : passers,
                                    .selection = ballot->selection, .through = then.imprints});
    for (struct episode episode; scan_next(&scan, &episode);) {
        uint32_t depth = selection_depth(ballot->selection, episode);
        cast(ballot, episode, depth, old_marks, -1);
        cast(ballot, episode, depth, ballot->marks->of, +1);
    }
    g_free(passers.words);
}

static void count_new(struct ballot *ballot, uint64_t last_counted)
{
    struct scan scan;
    scan_begin(&scan, (struct scan_filter){ballot->selection->memory, ballot->marks->goal_moves,
                                           .selection = ballot->selection, .after = last_counted});
    for (struct episode episode; scan_next(&scan, &episode);)
        cast(ballot, episode, selection_depth(ballot->selection, episode), ballot->marks->of, +1);
}

void votes_free(struct votes *votes)
{
    g_bytes_unref(votes->packed_counts);
    g_free(votes->voters.words);
    g_free((void *)votes->counts.nodes.at);
    g_free((void *)votes->goal_moves.at);
    g_free((void *)votes->blocked_moves.at);
    g_free(votes);
}

static struct ids list_voted_nodes(const struct ballot *ballot)
{
    uint32_t node_count = ballot->topology->node_count;
    uint32_t *nodes = g_new(uint32_t, node_count);
    uint32_t count = 0;
    for (uint32_t node = 1; node < node_count; node++) {
        nodes[count] = node;
        count += ballot->has_votes[node];
    }
    return (struct ids){g_renew(uint32_t, nodes, count), count};
}

static struct votes *close_ballot(struct ballot *ballot)
{
    if (!ballot->last_reading)
        open_ballot(ballot);
    GByteArray *out = g_byte_array_new();
    for (int layer = 0; layer < LAYER_COUNT; layer++)
        packed_append_u32(out, ballot->counts[layer],
                          ballot->counts[layer] ? ballot->topology->action_count : 0);

    struct votes *votes = g_new0(struct votes, 1);
    votes->packed_counts = packed_finish(out);
    size_t length;
    const uint8_t *next = g_bytes_get_data(votes->packed_counts, &length);
    const uint8_t *end = next + length;
    for (int layer = 0; layer < LAYER_COUNT; layer++)
        next = packed_open(&votes->counts.of[layer], next, end);
    size_t blocked_bytes = ballot->marks->blocked_moves.count * sizeof(uint32_t);
    votes->blocked_moves = (struct ids){g_memdup2(ballot->marks->blocked_moves.at, blocked_bytes),
                                        ballot->marks->blocked_moves.count};
    struct ids goal_moves = ballot->marks->goal_moves;
    size_t goal_bytes = goal_moves.count * sizeof(uint32_t);
    votes->goal_moves = (struct ids){g_memdup2(goal_moves.at, goal_bytes), goal_moves.count};
    votes->counts.nodes = list_voted_nodes(ballot);
    votes->window = selection_window(ballot->selection);
    votes->voters = ballot->voters;
    votes->counts.follows_goal_episodes = ballot->selection->has_goal_episodes;
    votes->bytes = length + goal_bytes + blocked_bytes + episode_set_bytes(votes->voters) +
                   votes->counts.nodes.count * sizeof(uint32_t);
    return votes;
}

struct votes *votes_update(const struct votes *old, struct version then,
                           const struct selection *selection, const struct marks *marks)
{
    static const struct votes EMPTY;
    struct ballot ballot = {selection, selection->memory->topology, marks,
                            .old = old ? old : &EMPTY};
    if (old)
        recount(&ballot, then);
    count_new(&ballot, then.imprints);
    if (old && !ballot.last_reading && ids_equal(old->blocked_moves, marks->blocked_moves) &&
        ids_equal(old->goal_moves, marks->goal_moves) &&
        same_window(old->window, selection_window(selection)))
        return NULL;
    struct votes *votes = close_ballot(&ballot);
    for (int layer = 0; layer < LAYER_COUNT; layer++)
        g_free(ballot.counts[layer]);
    g_free(ballot.last_reading);
    g_free(ballot.last_stretch);
    g_free(ballot.has_votes);
    return votes;
}

static double weigh_vote(void *data, struct episode episode)
{
    const uint8_t *marks = data;
    bool reaches = false;
    for (struct range range = episode_moves(episode); --range.end > range.begin;) {
        uint8_t mark = marks[episode_move_at(episode, range.end)];
        if (mark & (MARK_GOAL | MARK_BLOCKED | MARK_RETURN))
            reaches = (mark & (MARK_GOAL | MARK_BLOCKED)) == MARK_GOAL;
        if (reaches && mark & MARK_ACTION)
            return 1;
    }
    return 0;
}

struct evidence votes_list(struct scan_filter filter, const struct marks *marks, struct ids returns,
                           struct pool *pool)
{
    marks_set(marks, returns, MARK_RETURN);
    marks_set(marks, filter.moves, MARK_ACTION);
    struct evidence evidence = evidence_gather(
        (struct term_source){filter, weigh_vote, .data = marks->of}, G_MAXINT, pool);
    marks_unset(marks, filter.moves, MARK_ACTION);
    marks_unset(marks, returns, MARK_RETURN);
    return evidence;
}
