#include "daemon/cost/estimates.h"

#include "daemon/cost/recent_trips.h"
#include "daemon/memory/scan.h"

enum {
    /* With more tries, reading them all for each change would take ever longer. */
    BUSY_TRIES = 2 * SAMPLE_MAX,
    /* A node that was left within this many steps has only just been left. */
    RETURN_STEPS = 8,
    /* If over one action in so many is to be learnt from all its tries, most episodes will be read
     * anyway. */
    WHOLESALE_SHARE = 8,
};

/* The episodes of a busy action's sample, by the lower halves of their sequence numbers. With more
 * episodes the sample comes from these and the new ones alone. */
struct sources {
    uint32_t count;
    uint32_t at[SAMPLE_MAX];
};

struct update {
    const struct memory *memory;
    enum layer layer;
    uint32_t stamp;
    const struct estimates *old;
    /* NULL until something changes. */
    struct estimates *new;
    GArray *touched_actions;
    /* The episodes that have become members. */
    struct episode_set added;
    bool has_added;
    /* Per node, the count of steps read when it was last left. */
    uint64_t *departures;
    uint64_t steps_read;
};

void estimates_free(struct estimates *estimates)
{
    g_free(estimates->members.words);
    g_free(estimates->timed_members.words);
    pages_clear(&estimates->tries);
    pages_clear(&estimates->actions);
    pages_clear(&estimates->step_times);
    pages_clear(&estimates->rhythms);
    pages_clear(&estimates->sources);
    pages_clear(&estimates->source_places);
    pages_clear(&estimates->queueings);
    g_free(estimates->stamps);
    g_free(estimates);
}

static void open_update(struct update *update)
{
    const struct topology *topology = update->memory->topology;
    const struct estimates *old = update->old;
    uint32_t actions = topology->action_count;
    update->new = g_new(struct estimates, 1);
    *update->new = (struct estimates){
        .action_count = actions,
        .topology_serial = topology->serial,
        .members = episode_set_grown(update->memory, old->members),
        .timed_members = episode_set_grown(update->memory, old->timed_members),
        .tries = PAGES_COPY(&old->tries, uint32_t, topology->move_count),
        .actions = PAGES_COPY(&old->actions, struct summary, actions),
        .step_times = PAGES_COPY(&old->step_times, struct step_times, actions),
        .rhythms = PAGES_COPY(&old->rhythms, struct rhythm, actions),
        .sources = PAGES_COPY(&old->sources, struct sources, actions),
        .source_places = PAGES_COPY(&old->source_places, uint32_t, actions),
        .source_count = old->source_count,
        .queueings = PAGES_COPY(&old->queueings, struct queueing, actions),
        .queueing_count = old->queueing_count,
        .stamps = g_new0(uint32_t, actions),
        .untimed_steps = old->untimed_steps,
        .returns = old->returns,
        .jams_seen = old->jams_seen,
        .jams_held = old->jams_held,
    };
    if (old->stamps)
        memcpy(update->new->stamps, old->stamps, old->action_count * sizeof(uint32_t));
    update->touched_actions = id_array_new();
    update->added = episode_set_new(update->memory);
    update->departures = g_new0(uint64_t, topology->node_count);
}

static void count_untimed_step(struct update *update, struct move move, int sign)
{
    uint32_t origin = update->memory->topology->actions[move.action].node;
    uint64_t left = update->departures[move.to];
    bool is_return = left && move.to != origin && update->steps_read - left < RETURN_STEPS;
    update->new->untimed_steps += (uint64_t)sign;
    update->new->returns += is_return ? (uint64_t)sign : 0;
    update->departures[origin] = update->steps_read;
}

/* Returns whether any is timed. */
static bool count_tries(struct update *update, struct episode episode, int sign)
{
    const struct topology *topology = update->memory->topology;
    struct estimates *new = update->new;
    struct range range = episode_moves(episode);
    struct packed moves = episode.segment->columns[COLUMN_MOVE];
    struct packed durations = episode.segment->columns[COLUMN_DURATION];
    bool has_times = false;
    update->steps_read += RETURN_STEPS;
    for (uint32_t i = range.begin + 1; i < range.end; i++, update->steps_read++) {
        uint32_t move = canonical_move(topology, (uint32_t)packed_get(&moves, i));
        uint32_t action = topology->moves[move].action;
        *PAGES_EDIT(&new->tries, uint32_t, move) += (uint32_t)sign;
        if (new->stamps[action] != update->stamp)
            id_array_add(update->touched_actions, action);
        new->stamps[action] = update->stamp;
        if (packed_get(&durations, i) == UNTIMED)
            count_untimed_step(update, topology->moves[move], sign);
        else
            has_times = true;
    }
    return has_times;
}

static void move_episode(struct episode episode, uint32_t old_depth, uint32_t depth, void *data)
{
    struct update *update = data;
    bool is_member = depth > update->layer;
    if (is_member == (old_depth > update->layer))
        return;
    if (!update->new)
        open_update(update);
    uint64_t sequence = episode_get(episode, COLUMN_SEQUENCE);
    (is_member ? episode_set_add : episode_set_remove)(update->new->members, sequence);
    if (is_member)
        episode_set_add(update->added, sequence);
    update->has_added |= is_member;
    if (count_tries(update, episode, is_member ? +1 : -1))
        (is_member ? episode_set_add : episode_set_remove)(update->new->timed_members, sequence);
}

static uint64_t source_sequence(const struct estimates *estimates, uint32_t source)
{
    return estimates->members.first + (uint32_t)(source - estimates->members.first);
}

static const struct sources *sources_of(const struct estimates *estimates, uint32_t action)
{
    return PAGES_GET(&estimates->sources, struct sources,
                     *PAGES_GET(&estimates->source_places, uint32_t, action));
}

/* False if the action has none, or has lost one. */
static bool has_its_sources(const struct estimates *estimates, uint32_t action)
{
    const struct sources *sources = sources_of(estimates, action);
    for (uint32_t i = 0; i < sources->count; i++)
        if (!episode_set_has(estimates->members, source_sequence(estimates, sources->at[i])))
            return false;
    return sources->count > 0;
}

static bool add_sources(const struct estimates *estimates, uint32_t action,
                        struct episode_set holders)
{
    if (!has_its_sources(estimates, action))
        return false;
    const struct sources *sources = sources_of(estimates, action);
    for (uint32_t i = 0; i < sources->count; i++)
        episode_set_add(holders, source_sequence(estimates, sources->at[i]));
    return true;
}

/* The holders come with the episodes that are newer than the sources. */
static void sample_with(const struct estimates *estimates, struct sampling sampling,
                        struct ids actions)
{
    const struct topology *topology = sampling.memory->topology;
    g_autofree struct sample_order *orders = g_new(struct sample_order, actions.count + 1);
    uint32_t quiet = 0;
    for (uint32_t i = 0; i < actions.count; i++) {
        uint32_t action = actions.at[i];
        orders[i] =
            (struct sample_order){action, estimates_action_tries(estimates, topology, action)};
        quiet += !has_its_sources(estimates, action);
    }
    bool is_wholesale = quiet > MAX(topology->action_count / WHOLESALE_SHARE, SAMPLE_MAX);
    g_autoptr(GArray) moves = id_array_new();
    FOR_EACH_ID (action, is_wholesale ? (struct ids){0} : actions)
        if (!add_sources(estimates, action, sampling.holders))
            g_array_append_vals(moves, moves_of(topology, action).at,
                                moves_of(topology, action).count);
    episode_set_add_moves(sampling.holders, sampling.memory, ids_of(moves), 0);
    sampling.holders = is_wholesale ? estimates->members : sampling.holders;
    sample_actions(&sampling, orders, actions.count);
}

void estimates_sample(const struct estimates *estimates, const struct memory *memory,
                      struct ids actions, void (*take)(const struct sample *, void *), void *data)
{
    struct sampling sampling = {memory, estimates->members, episode_set_new(memory), take, data};
    sample_with(estimates, sampling, actions);
    g_free(sampling.holders.words);
}

static void note_sources(struct update *update, const struct sample *sample)
{
    struct estimates *new = update->new;
    bool is_busy =
        estimates_action_tries(new, update->memory->topology, sample->action) > BUSY_TRIES;
    if (!is_busy && sources_of(new, sample->action)->count == 0)
        return;
    uint32_t place = *PAGES_GET(&new->source_places, uint32_t, sample->action);
    if (!place)
        place = *PAGES_EDIT(&new->source_places, uint32_t, sample->action) = ++new->source_count;
    struct sources *sources = PAGES_EDIT(&new->sources, struct sources, place);
    sources->count = is_busy ? sample->count : 0;
    for (uint32_t i = 0; i < sources->count; i++)
        sources->at[i] = (uint32_t)episode_get(*sample->episodes[i], COLUMN_SEQUENCE);
}

/* Returns whether the action has queues. */
static bool learn_queues(struct update *update, const struct sample *sample)
{
    struct estimates *new = update->new;
    struct queueing queueing;
    bool has_queues = queueing_learn(sample->passages, sample->count,
                                     edge_of(update->memory->topology, sample->action), &queueing);
    new->queueing_count += (uint32_t)(has_queues - summary_of(new, sample->action)->has_queues);
    if (has_queues)
        *PAGES_EDIT(&new->queueings, struct queueing, sample->action) = queueing;
    return has_queues;
}

static void keep_step_times(struct estimates *estimates, uint32_t action, struct step_times times)
{
    const struct step_times *old = step_times_of(estimates, action);
    if (!times.passages && !old->passages)
        return;
    estimates->jams_seen += (uint64_t)(times.jams_seen - old->jams_seen);
    estimates->jams_held += (uint64_t)(times.jams_held - old->jams_held);
    *PAGES_EDIT(&estimates->step_times, struct step_times, action) = times;
}

static void learn(const struct sample *sample, void *data)
{
    struct update *update = data;
    struct estimates *new = update->new;
    struct rhythm rhythm;
    struct step_times times;
    struct summary summary =
        summarize(sample->passages, sample->count,
                  edge_of(update->memory->topology, sample->action), &rhythm, &times);
    keep_step_times(new, sample->action, times);
    summary.has_queues = learn_queues(update, sample);
    *PAGES_EDIT(&new->actions, struct summary, sample->action) = summary;
    if (summary.has_rhythm)
        *PAGES_EDIT(&new->rhythms, struct rhythm, sample->action) = rhythm;
    note_sources(update, sample);
}

/* Where episodes have only left, a sample that was not theirs stays as it is. */
static void skip_unchanged_samples(struct update *update)
{
    GArray *actions = update->touched_actions;
    for (uint32_t i = update->has_added ? 0 : actions->len; i-- > 0;)
        if (has_its_sources(update->new, g_array_index(actions, uint32_t, i)))
            g_array_remove_index_fast(actions, i);
}

static struct estimates *close_update(struct update *update)
{
    struct estimates *new = update->new;
    skip_unchanged_samples(update);
    sample_with(new, (struct sampling){update->memory, new->members, update->added, learn, update},
                ids_of(update->touched_actions));
    new->calibration = calibrate_on_recent_trips(new, update->memory);
    new->bytes = 2 * episode_set_bytes(new->members) + new->action_count * sizeof(uint32_t) +
                 pages_bytes(&new->tries) + pages_bytes(&new->actions) +
                 pages_bytes(&new->step_times) + pages_bytes(&new->rhythms) +
                 pages_bytes(&new->sources) + pages_bytes(&new->source_places) +
                 pages_bytes(&new->queueings);
    g_array_unref(update->touched_actions);
    g_free(update->added.words);
    g_free(update->departures);
    return new;
}

struct estimates *estimates_update(const struct estimates *old, struct version then,
                                   const struct selection *selection, uint32_t stamp)
{
    static const struct estimates EMPTY;
    const struct memory *memory = selection->memory;
    struct update update = {memory, selection_layer_count(selection) - 1, stamp,
                            .old = old ? old : &EMPTY};
    if (update.old->topology_serial != memory->topology->serial)
        open_update(&update);
    selection_for_each_change(selection, then, update.old->window, move_episode, &update);
    struct scan scan;
    scan_begin(&scan, (struct scan_filter){memory, .every_episode = true, .selection = selection,
                                           .layer = update.layer, .after = then.imprints});
    for (struct episode episode; scan_next(&scan, &episode);)
        move_episode(episode, 0, LAYER_COUNT, &update);
    struct window window = selection_window(selection);
    /* A later update must know that the episodes beyond the old window have been judged. */
    if (!update.new && !same_window(window, update.old->window))
        open_update(&update);
    if (!update.new)
        return NULL;
    update.new->window = window;
    return close_update(&update);
}
