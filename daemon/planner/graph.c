#include "daemon/planner/graph.h"

#include "daemon/planner/estimate.h"
#include "daemon/planner/recent.h"

enum {
    EFFORT_PER_RECENT_LOOKUP = 3000,
    LARGE_CHANGE_STEPS = 1000,
    MAX_PREPARED_GRAPHS = 8,
};

static void clear_graph(void *data)
{
    struct graph *graph = data;
    for (int layer = 0; layer < LAYER_COUNT; layer++) {
        pages_clear(&graph->tallies[layer]);
        g_free(graph->members[layer].words);
    }
    pages_clear(&graph->chances);
    pages_clear(&graph->true_chances);
    pages_clear(&graph->estimates);
    g_bytes_unref(graph->context);
    g_free(graph->traits);
    g_free(graph->arrival_costs);
}

static struct pages copy_pages(struct graph *graph, const struct pages *old, size_t bytes)
{
    graph->derived.bytes += bytes;
    return pages_copy(old, bytes);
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
    const struct topology *topology = query->topology;
    graph->has_scale = topology->edges && topology->mean_length > 0;
    ProtobufCBinaryData context = query->request->context
                                      ? pool_pack(query->pool, &query->request->context->base)
                                      : (ProtobufCBinaryData){0};
    graph->context = g_bytes_new(context.data, context.len);
    graph->topology_serial = topology->serial;
    for (uint32_t layer = 0; layer < layer_count(query); layer++) {
        graph->tallies[layer] =
            copy_pages(graph, &old->tallies[layer], topology->move_count * sizeof(struct tally));
        graph->members[layer] = episode_set_grown(query->memory, old->members[layer]);
        graph->derived.bytes += episode_set_bytes(graph->members[layer]);
    }
    graph->chances = copy_pages(graph, &old->chances, topology->move_count * sizeof(double));
    graph->true_chances = pages_copy(&old->true_chances, topology->move_count * sizeof(double));
    graph->estimates =
        copy_pages(graph, &old->estimates, topology->action_count * sizeof(struct estimate));
    graph->trait_count = topology->action_count;
    graph->traits = g_new0(uint8_t, graph->trait_count);
    if (old->traits)
        memcpy(graph->traits, old->traits, old->trait_count);
    graph->arrival_costs = g_new(double, arrival_count(topology) + 1);
    graph->derived.bytes += arrival_count(topology) * sizeof(double);
    return graph;
}

static void tally_episode(const struct topology *topology, struct pages *tallies,
                          struct episode episode, int sign, bool *touched_moves)
{
    struct range range = episode_moves(episode);
    struct packed moves = episode.segment->columns[COLUMN_MOVE];
    struct packed durations = episode.segment->columns[COLUMN_DURATION];
    struct pages pages = *tallies;
    const uint32_t *canonical = topology->canonical_moves;
    for (uint32_t i = range.begin + 1; i < range.end; i++) {
        uint32_t move = (uint32_t)packed_get(&moves, i);
        move = canonical ? canonical[move] : move;
        touched_moves[move] = true;
        tally_add(PAGES_EDIT(&pages, struct tally, move), packed_get(&durations, i), sign);
    }
}

static void count_estimate(struct graph *graph, const struct estimate *estimate, int sign)
{
    uint64_t mean_us = (uint64_t)(sign * llround(estimate->seconds * 1e6));
    graph->forking_actions += (uint32_t)(sign * estimate->forks);
    graph->floating_actions += (uint32_t)(sign * estimate->floats);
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

static struct estimate estimate_and_forgive(struct sample sample, uint32_t action,
                                            struct graph *graph)
{
    uint32_t failure = estimate_lone_failure(&sample, action);
    if (!failure || !recent_outlives(sample.query, failure))
        return estimate_action(&sample, action, &graph->chances);
    double true_seconds = estimate_action(&sample, action, &graph->true_chances).seconds;
    sample.forgiven = failure;
    struct estimate estimate = estimate_action(&sample, action, &graph->chances);
    estimate.true_seconds = true_seconds;
    estimate.has_forgiven = true;
    estimate.sure_move = estimate.sure_end = 0;
    return estimate;
}

static bool reestimate(struct graph *graph, const struct query *query, struct ids actions)
{
    g_auto(Pages) recent =
        pages_copy(&(struct pages){0}, query->topology->move_count * sizeof(struct tally));
    struct sample sample = {query, graph->tallies, &recent, 0};
    for (uint32_t layer = 0; layer < layer_count(query); layer++) {
        g_autoptr(GArray) busy = id_array_new();
        FOR_EACH_ID (action, actions)
            if (estimate_recent_layer(&sample, action) == layer)
                id_array_add(busy, action);
        if (!effort_spend(query->effort, (uint64_t)busy->len * EFFORT_PER_RECENT_LOOKUP +
                                             (uint64_t)actions.count * EFFORT_PER_STATE))
            return false;
        if (busy->len)
            recent_tally(query, layer, ids_of(busy), &recent);
    }
    FOR_EACH_ID (action, actions) {
        struct estimate *estimate = PAGES_EDIT(&graph->estimates, struct estimate, action);
        count_estimate(graph, estimate, -1);
        *estimate = estimate_and_forgive(sample, action, graph);
        count_estimate(graph, estimate, +1);
        graph->traits[action] =
            (estimate->outcome_count > 0 ? TRAIT_TAKEN : 0) |
            (estimate->outcome_count > 1 ? TRAIT_UNCERTAIN : 0) |
            (estimate->seconds > 0 ? TRAIT_TIMED : 0) | (estimate->forks ? TRAIT_FORKS : 0) |
            (estimate->length > 0 || estimate->least_seconds > 0 ? TRAIT_SURVEYED : 0);
    }
    return true;
}

double graph_arrival_cost(const struct graph *graph, const struct topology *topology, uint32_t move,
                          double price)
{
    struct move parts = topology->moves[move];
    double chance = graph_chance(graph, move);
    if (chance == 0 || parts.to == NOWHERE || parts.to == move_origin(topology, move))
        return INFINITY;
    uint32_t unknown = chance < 1 ? graph_estimate(graph, parts.action)->unknown_move : 0;
    if (unknown)
        price += graph_chance(graph, unknown) * penalty_steps(NOWHERE) * graph_typical_step(graph);
    return price / chance;
}

static void cost_arrivals(struct graph *graph, const struct topology *topology, uint32_t action,
                          double typical_step)
{
    double price =
        graph_base_cost(graph, action, typical_step) * graph_estimate(graph, action)->caution;
    FOR_EACH_ID (move, moves_of(topology, action)) {
        double cost = graph_arrival_cost(graph, topology, move, price);
        graph->arrival_costs[topology->arrival_places[move]] = cost;
        graph->cheapest_arrival = MIN(graph->cheapest_arrival, cost);
    }
}

static void update_arrivals(struct graph *graph, const struct graph *old,
                            const struct topology *topology, struct ids touched)
{
    double typical_step = graph_typical_step(graph);
    bool same_scale = typical_step == graph_typical_step(old) &&
                      graph->measured_us == old->measured_us &&
                      graph->measured_micrometres == old->measured_micrometres;
    if (old->topology_serial == topology->serial && (same_scale || graph->floating_actions == 0)) {
        memcpy(graph->arrival_costs, old->arrival_costs, arrival_count(topology) * sizeof(double));
        FOR_EACH_ID (action, touched)
            cost_arrivals(graph, topology, action, typical_step);
        return;
    }
    graph->cheapest_arrival = INFINITY;
    for (uint32_t action = 0; action < topology->action_count; action++)
        cost_arrivals(graph, topology, action, typical_step);
}

/* A graph being brought up to date. */
struct update {
    struct query *query;
    const struct graph *old;
    /* NULL until something changes. */
    struct graph *graph;
    bool *touched_moves;
};

static void lend_members(const struct graph *graph, struct selection *selection)
{
    selection->layers = selection->has_models ? NULL : graph->members;
}

static void open_update(struct update *update)
{
    update->graph = copy_graph(update->old, update->query);
    update->touched_moves = g_new0(bool, update->query->topology->move_count);
}

static void move_episode(struct episode episode, uint32_t old_depth, uint32_t depth, void *data)
{
    struct update *update = data;
    uint32_t end = MIN(MAX(old_depth, depth), layer_count(update->query));
    for (uint32_t layer = MIN(old_depth, depth); layer < end; layer++) {
        if (!update->graph)
            open_update(update);
        (depth > old_depth ? episode_set_add : episode_set_remove)(
            update->graph->members[layer], episode_get(episode, COLUMN_SEQUENCE));
        tally_episode(update->query->topology, &update->graph->tallies[layer], episode,
                      depth > old_depth ? +1 : -1, update->touched_moves);
    }
}

static void *derive_graph(const void *old, struct version then, void *data)
{
    static const struct graph EMPTY;
    /* A copy, since the members that it borrows go if this gives up. */
    struct query query = *(const struct query *)data;
    const struct topology *topology = query.topology;
    struct update update = {.query = &query, .old = old ? old : &EMPTY};
    struct scan scan;
    if (!effort_spend(query.effort, topology->move_count) || !query_affords_changes(&query, then) ||
        !query_scan(&query, &scan,
                    (struct scan_filter){.every_episode = true,
                                         .selection = &query.selection,
                                         .after = then.imprints}))
        return NULL;

    if (update.old->topology_serial != topology->serial)
        open_update(&update);
    const struct site_map *map = query.memory->site.map;
    for (size_t i = 0; !old && update.graph && map && i < map->definition->n_edges; i++)
        update.touched_moves[map->edges[i].move] = true;
    selection_for_each_change(&query.selection, then, move_episode, &update);
    for (struct episode episode; scan_next(&scan, &episode);)
        move_episode(episode, 0, selection_depth(&query.selection, episode), &update);
    if (!update.graph)
        return derived_ref(old);

    lend_members(update.graph, &query.selection);
    g_autoptr(GArray) touched = list_touched_actions(
        &(struct sample){&query, .tallies = update.graph->tallies}, update.touched_moves);
    g_free(update.touched_moves);
    if (reestimate(update.graph, &query, ids_of(touched)))
        update_arrivals(update.graph, update.old, topology, ids_of(touched));
    else
        g_clear_pointer(&update.graph, derived_unref);
    return update.graph;
}

/* A graph is too dear to build for each request, however large the site. */
static const struct recipe RECIPE = {.derive = derive_graph, .room_for = 8};

struct graph *graph_obtain(struct query *query)
{
    struct graph *graph = query_obtain(query, KEY_CONTEXT, &RECIPE, query);
    if (graph)
        lend_members(graph, &query->selection);
    return graph;
}

static void prepare(const struct workspace *workspace, const struct graph *old)
{
    size_t length;
    const uint8_t *context = g_bytes_get_data(old->context, &length);
    Enad__V1__PlanStepRequest request = ENAD__V1__PLAN_STEP_REQUEST__INIT;
    request.context =
        pool_unpack(workspace->pool, &enad__v1__context__descriptor, context, length, NULL);
    g_auto(Query) query;
    query_init(&query, workspace, &request, (struct journey){0});
    derived_unref(graph_obtain(&query));
}

void graphs_prepare(struct cache *cache, const struct memory *last, const struct memory *next)
{
    if (last->version.epoch == next->version.epoch &&
        next->step_count - last->step_count < LARGE_CHANGE_STEPS)
        return;
    g_autoptr(GPtrArray) graphs = cache_list_in_use(cache, &RECIPE, MAX_PREPARED_GRAPHS);
    for (uint32_t i = 0; i < graphs->len; i++) {
        struct pool pool = {0};
        struct effort effort = {INT64_MAX, .insists = true, .ahead = true};
        prepare(&(struct workspace){next, cache, &pool, .effort = &effort}, graphs->pdata[i]);
        pool_clear(&pool);
    }
}
