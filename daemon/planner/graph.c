#include "daemon/planner/graph.h"

#include "daemon/planner/estimate.h"
#include "daemon/planner/recent.h"

enum {
    COPIED_BYTES_PER_NANOSECOND = 16,
    EFFORT_PER_RECENT_LOOKUP = 3000,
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

static void tally_episode(const struct topology *topology, struct tally *tallies,
                          struct episode episode, int sign, bool *touched_moves)
{
    struct range range = episode_moves(episode);
    struct packed moves = episode.segment->columns[COLUMN_MOVE];
    struct packed durations = episode.segment->columns[COLUMN_DURATION];
    for (uint32_t i = range.begin + 1; i < range.end; i++) {
        uint32_t move = canonical_move(topology, (uint32_t)packed_get(&moves, i));
        touched_moves[move] = true;
        tally_add(&tallies[move], packed_get(&durations, i), sign);
    }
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

/* The actions of the touched moves, and those beside them whose failure may now be forgiven. */
static GArray *list_touched_actions(const struct sample *sample, const bool *touched_moves)
{
    const struct topology *topology = sample->query->topology;
    GArray *actions = id_array_new();
    g_autofree bool *listed = g_new0(bool, (size_t)topology->action_count + topology->node_count);
    bool *seen_nodes = listed + topology->action_count;
    const bool *end = touched_moves + topology->move_count;
    for (const bool *at = touched_moves; (at = memchr(at, true, (size_t)(end - at))); at++) {
        uint32_t action = topology->moves[at - touched_moves].action;
        uint32_t node = topology->actions[action].node;
        if (!listed[action])
            id_array_add(actions, action);
        listed[action] = true;
        FOR_EACH_ID (sibling, actions_at(topology, seen_nodes[node] ? NOWHERE : node)) {
            if (listed[sibling] || !estimate_lone_failure(sample, sibling))
                continue;
            id_array_add(actions, sibling);
            listed[sibling] = true;
        }
        seen_nodes[node] = true;
    }
    return actions;
}

static struct estimate estimate_and_forgive(struct sample sample, uint32_t action, double *chances)
{
    struct estimate whole = estimate_action(&sample, action, chances);
    uint32_t failure = estimate_lone_failure(&sample, action);
    if (!failure || !recent_outlives(sample.query, failure))
        return whole;
    /* What is left of the chances once those of the successes are taken away. */
    double failure_chance = 1;
    FOR_EACH_ID (move, moves_of(sample.query->topology, action))
        failure_chance -= move != failure ? chances[move] : 0;
    sample.forgiven = failure;
    struct estimate estimate = estimate_action(&sample, action, chances);
    estimate.true_seconds = whole.seconds;
    estimate.forgiven_move = failure;
    estimate.forgiven_chance = failure_chance;
    estimate.forgiven_a_loss = sample.query->topology->moves[failure].to == NOWHERE;
    return estimate;
}

static bool reestimate(struct graph *graph, const struct query *query, const bool *touched_moves)
{
    struct sample sample = {.query = query, .tallies = graph->tallies};
    g_autoptr(GArray) actions = list_touched_actions(&sample, touched_moves);
    g_autofree struct tally *recent = NULL;
    for (uint32_t layer = 0; layer < layer_count(query); layer++) {
        g_autoptr(GArray) busy = id_array_new();
        FOR_EACH_ID (action, ids_of(actions))
            if (estimate_recent_layer(&sample, action) == layer)
                id_array_add(busy, action);
        if (!effort_spend(query->effort, (uint64_t)busy->len * EFFORT_PER_RECENT_LOOKUP +
                                             (uint64_t)actions->len * EFFORT_PER_STATE))
            return false;
        if (busy->len == 0)
            continue;
        recent = recent ? recent : g_new0(struct tally, graph->move_count);
        recent_tally(query, layer, ids_of(busy), recent);
    }
    sample.recent = recent;
    FOR_EACH_ID (action, ids_of(actions)) {
        count_estimate(graph, &graph->estimates[action], -1);
        graph->estimates[action] = estimate_and_forgive(sample, action, graph->chances);
        count_estimate(graph, &graph->estimates[action], +1);
    }
    return true;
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
        tally_episode(update->query->topology, update->graph->tallies[layer], episode,
                      depth > old_depth ? +1 : -1, update->touched_moves);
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
    const struct site_map *map = query->memory->site.map;
    for (size_t i = 0; !old && update.graph && map && i < map->definition->n_edges; i++)
        update.touched_moves[map->edges[i].move] = true;
    selection_for_each_change(&query->selection, then, move_episode, &update);
    for (struct episode episode; scan_next(&scan, &episode);)
        move_episode(episode, 0, selection_depth(&query->selection, episode), &update);
    if (!update.graph)
        return derived_ref(old);
    if (!reestimate(update.graph, query, update.touched_moves))
        g_clear_pointer(&update.graph, derived_unref);
    g_free(update.touched_moves);
    return update.graph;
}

struct graph *graph_obtain(const struct query *query)
{
    return query_obtain(query, KEY_CONTEXT, derive_graph, (void *)query);
}
