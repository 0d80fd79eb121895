#include "daemon/planner/graph.h"

#include <math.h>

enum {
    /* Preferred episodes price an action alone from this many tries on. */
    ENOUGH_PREFERRED_TRIES = 3,
    /* Zero seconds is legal input, but every step must cost something. */
    MIN_MEAN_MS = 1,
    COPIED_BYTES_PER_NANOSECOND = 16,
};

static void clear_graph(void *data)
{
    struct graph *graph = data;
    for (int layer = 0; layer < LAYER_COUNT; layer++)
        g_free(graph->tallies[layer]);
    g_free(graph->chances);
    g_free(graph->estimates);
}

static void *copy_grown(struct graph *graph, const void *old, size_t old_count, size_t count,
                        size_t item_bytes)
{
    char *items = g_malloc_n(count, item_bytes);
    if (old_count)
        memcpy(items, old, old_count * item_bytes);
    memset(items + old_count * item_bytes, 0, (count - old_count) * item_bytes);
    graph->derived.bytes += count * item_bytes;
    return items;
}

/* Goal episodes change the vote, but not what is known about an action. */
static uint32_t layer_count(const struct query *query)
{
    return query->selection.prefer.count ? LAYER_COUNT : 1;
}

static struct graph *copy_graph(const struct graph *old, const struct query *query)
{
    struct graph *graph = derived_new(sizeof(*graph), clear_graph);
    struct derived header = graph->derived;
    *graph = *old;
    graph->derived = header;
    graph->mean_length = query->topology->mean_length;
    graph->node_count = query->topology->node_count;
    graph->action_count = query->topology->action_count;
    graph->move_count = query->topology->move_count;
    for (uint32_t layer = 0; layer < layer_count(query); layer++)
        graph->tallies[layer] = copy_grown(graph, old->tallies[layer], old->move_count,
                                           graph->move_count, sizeof(struct tally));
    graph->chances =
        copy_grown(graph, old->chances, old->move_count, graph->move_count, sizeof(double));
    graph->estimates = copy_grown(graph, old->estimates, old->action_count, graph->action_count,
                                  sizeof(struct estimate));
    return graph;
}

static void tally_episode(struct tally *tallies, struct episode episode, int sign,
                          bool *touched_moves)
{
    struct range range = episode_moves(episode);
    struct packed moves = episode.segment->columns[COLUMN_MOVE];
    struct packed durations = episode.segment->columns[COLUMN_DURATION];
    for (uint32_t i = range.begin + 1; i < range.end; i++) {
        uint64_t move = packed_get(&moves, i);
        uint64_t duration = packed_get(&durations, i);
        struct tally *tally = &tallies[move];
        touched_moves[move] = true;
        tally->tries += (uint32_t)sign;
        if (duration == UNTIMED)
            continue;
        uint64_t ms = duration - 1;
        tally->timed_tries += (uint32_t)sign;
        tally->total_ms += (uint64_t)sign * ms;
        tally->squared_ms += (unsigned __int128)(sign * (int64_t)(ms * ms));
    }
}

static struct tally sum_tallies(const struct tally *tallies, struct ids moves)
{
    struct tally sum = {0};
    FOR_EACH_ID (move, tallies ? moves : (struct ids){0}) {
        sum.tries += tallies[move].tries;
        sum.timed_tries += tallies[move].timed_tries;
        sum.total_ms += tallies[move].total_ms;
        sum.squared_ms += tallies[move].squared_ms;
    }
    return sum;
}

static void estimate_time(struct estimate *estimate, struct tally sum)
{
    double n = sum.timed_tries ? sum.timed_tries : sum.tries;
    estimate->caution = 1 + 0.5 / sqrt(n);
    if (sum.timed_tries == 0)
        return;
    estimate->seconds = MAX((double)sum.total_ms / n, MIN_MEAN_MS) / 1000;
    unsigned __int128 spread =
        sum.squared_ms * sum.timed_tries - (unsigned __int128)sum.total_ms * sum.total_ms;
    if (sum.timed_tries > 1)
        estimate->noise = sqrt((double)spread / (n - 1)) / n / 1000;
}

static struct estimate estimate_action(struct graph *graph, const struct topology *topology,
                                       uint32_t action)
{
    struct ids moves = moves_of(topology, action);
    struct tally active = sum_tallies(graph->tallies[LAYER_ACTIVE], moves);
    struct tally preferred = sum_tallies(graph->tallies[LAYER_PREFERRED], moves);
    struct estimate estimate = {.length = topology->lengths ? topology->lengths[action] : 0};
    bool enough = preferred.tries >= MIN(ENOUGH_PREFERRED_TRIES, active.tries);
    uint32_t other_nodes = 0;
    FOR_EACH_ID (move, moves) {
        uint32_t tries = graph->tallies[LAYER_ACTIVE][move].tries;
        double chance = tries ? (double)tries / active.tries : 0;
        /* The shared-out try keeps every outcome possible, so preferring removes no route. */
        if (enough && preferred.tries < active.tries)
            chance = (graph->tallies[LAYER_PREFERRED][move].tries + chance) / (preferred.tries + 1);
        graph->chances[move] = chance;
        uint32_t end = topology->moves[move].to;
        estimate.outcome_count += tries > 0;
        other_nodes += tries > 0 && end != NOWHERE && end != topology->actions[action].node;
    }
    if (active.tries == 0)
        return estimate;
    estimate.forks = other_nodes > 1;
    estimate.preferred = enough && (preferred.timed_tries > 0 || active.timed_tries == 0);
    estimate_time(&estimate, estimate.preferred ? preferred : active);
    return estimate;
}

static void count_estimate(struct graph *graph, const struct estimate *estimate, int sign)
{
    uint64_t mean_us = (uint64_t)(sign * llround(estimate->seconds * 1e6));
    graph->forking_actions += (uint32_t)(sign * estimate->forks);
    graph->taken_actions += (uint32_t)(sign * (estimate->outcome_count > 0));
    graph->timed_actions += (uint32_t)(sign * (estimate->seconds > 0));
    graph->mean_us_total += mean_us;
    if (estimate->seconds > 0 && estimate->length > 0) {
        graph->measured_us += mean_us;
        graph->measured_micrometres += (uint64_t)(sign * llround(estimate->length * 1e6));
    }
}

static void reestimate(struct graph *graph, const struct topology *topology, bool *touched_moves)
{
    bool *end = touched_moves + graph->move_count;
    for (bool *at = touched_moves; (at = memchr(at, true, (size_t)(end - at)));) {
        uint32_t action = topology->moves[at - touched_moves].action;
        count_estimate(graph, &graph->estimates[action], -1);
        graph->estimates[action] = estimate_action(graph, topology, action);
        count_estimate(graph, &graph->estimates[action], +1);
        FOR_EACH_ID (move, moves_of(topology, action))
            touched_moves[move] = false;
    }
}

/* A graph being brought up to date. */
struct update {
    const struct query *query;
    const struct graph *old;
    /* NULL until something changes. */
    struct graph *graph;
    bool *touched_moves;
};

static void open_update(struct update *update)
{
    update->graph = copy_graph(update->old, update->query);
    update->touched_moves = g_new0(bool, update->graph->move_count);
}

static void move_episode(struct episode episode, uint32_t old_depth, uint32_t depth, void *data)
{
    struct update *update = data;
    uint32_t end = MIN(MAX(old_depth, depth), layer_count(update->query));
    for (uint32_t layer = MIN(old_depth, depth); layer < end; layer++) {
        if (!update->graph)
            open_update(update);
        tally_episode(update->graph->tallies[layer], episode, depth > old_depth ? +1 : -1,
                      update->touched_moves);
    }
}

static void *derive_graph(const void *old, struct version then, void *data)
{
    static const struct graph EMPTY;
    const struct query *query = data;
    const struct topology *topology = query->topology;
    struct update update = {.query = query, .old = old ? old : &EMPTY};
    struct scan scan;
    if (!effort_spend(query->effort, update.old->derived.bytes / COPIED_BYTES_PER_NANOSECOND) ||
        !query_scan(query, &scan,
                    (struct scan_filter){.every_episode = true, .after = then.imprints}))
        return NULL;

    if (update.old->move_count != topology->move_count ||
        update.old->node_count != topology->node_count)
        open_update(&update);
    selection_for_each_change(&query->selection, then, move_episode, &update);
    for (struct episode episode; scan_next(&scan, &episode);)
        move_episode(episode, 0, selection_depth(&query->selection, episode), &update);
    if (!update.graph)
        return derived_ref(old);
    reestimate(update.graph, topology, update.touched_moves);
    g_free(update.touched_moves);
    return update.graph;
}

struct graph *graph_obtain(const struct query *query)
{
    return query_obtain(query, KEY_CONTEXT, derive_graph, (void *)query);
}
