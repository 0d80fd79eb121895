/* Computes the expected cost to go from every node. */
#include "daemon/planner/frontier.h"
#include "daemon/planner/policy.h"

/* The graph's arrival costs, with the changes that one journey makes to them. */
struct tariff {
    const struct guide *guide;
    const double *costs;
    /* NULL until something differs. */
    double *own_costs;
    double cheapest;
};

/* INFINITY closes the action. */
static void reprice(struct tariff *tariff, uint32_t action, double price)
{
    const struct topology *topology = tariff->guide->query->topology;
    if (!tariff->own_costs)
        tariff->costs = tariff->own_costs =
            g_memdup2(tariff->costs, arrival_count(topology) * sizeof(double));
    FOR_EACH_ID (move, moves_of(topology, action)) {
        double cost = graph_arrival_cost(tariff->guide->graph, topology, move, price);
        tariff->own_costs[topology->arrival_places[move]] = cost;
        tariff->cheapest = MIN(tariff->cheapest, cost);
    }
}

static struct tariff tariff_new(const struct guide *guide)
{
    const struct query *query = guide->query;
    const struct topology *topology = query->topology;
    struct tariff tariff = {guide, guide->graph->arrival_costs, NULL,
                            guide->graph->cheapest_arrival};
    bool votes_set_prices =
        guide->graph->timed_actions < guide->graph->taken_actions || query->selection.has_models;
    g_autofree bool *done = votes_set_prices ? g_new0(bool, topology->node_count) : NULL;
    FOR_EACH_ID (strong, done ? guide->votes->strong_actions : (struct ids){0}) {
        uint32_t node = topology->actions[strong].node;
        if (done[node])
            continue;
        done[node] = true;
        struct standing standing = guide_standing(guide, node);
        FOR_EACH_ID (action, actions_at(topology, node))
            reprice(&tariff, action, guide_price(guide, standing, action));
    }
    const bool *end = query->vetoed + topology->action_count;
    for (const bool *at = query->vetoed + 1; (at = memchr(at, true, (size_t)(end - at))); at++)
        reprice(&tariff, (uint32_t)(at - query->vetoed), INFINITY);
    return tariff;
}

/* The highest cost to go that planning from the query's node will look at. Every step from there
 * leads lower, so that is its own or a neighbour's. */
static double highest_cost_needed(const struct guide *guide, const double *cost_to_go)
{
    const struct query *query = guide->query;
    double highest = cost_to_go[query->node];
    FOR_EACH_ID (action, actions_at(query->topology, isinf(highest) ? NOWHERE : query->node))
        FOR_EACH_ID (move, guide_can_use(guide, action) ? moves_of(query->topology, action)
                                                        : (struct ids){0})
            if (query->topology->moves[move].to != NOWHERE && graph_chance(guide->graph, move) > 0)
                highest = MAX(highest, cost_to_go[query->topology->moves[move].to]);
    return highest;
}

/* Relaxes the arrivals at the nodes of one bucket, and returns the lowest cost among them. */
static inline double settle(const struct topology *topology, const double *restrict costs,
                            double *restrict cost_to_go, struct frontier *restrict frontier,
                            uint32_t entry, GArray *order)
{
    const uint32_t *first = topology->moves_by_end.first;
    const uint32_t *origins = topology->arrival_origins;
    double lowest = INFINITY;
    while (entry) {
        struct frontier_entry settled = frontier->entries[entry];
        entry = settled.next;
        lowest = MIN(lowest, settled.cost);
        if (settled.cost > cost_to_go[settled.node])
            continue;
        if (order && settled.cost > 0)
            id_array_add(order, settled.node);
        /* A tiny step must not vanish in a huge sum. */
        double least = settled.cost * (1 + 0x1p-51);
        for (uint32_t place = first[settled.node], end = first[settled.node + 1]; place < end;
             place++) {
            double cost = MAX(settled.cost + costs[place], least);
            double known = cost_to_go[origins[place]];
            cost_to_go[origins[place]] = MIN(cost, known);
            frontier_push(frontier, cost, origins[place], cost < known);
        }
    }
    return lowest;
}

/* Dijkstra's search, backward from the goals. With an `order` it lists the nodes there. */
static void search(const struct guide *guide, struct field *field, bool whole, GArray *order)
{
    const struct query *query = guide->query;
    for (uint32_t node = 0; node < query->topology->node_count; node++)
        field->cost_to_go[node] = INFINITY;
    struct tariff tariff = tariff_new(guide);
    struct frontier frontier;
    frontier_init(&frontier, MIN(tariff.cheapest, G_MAXFLOAT),
                  (size_t)arrival_count(query->topology) + query->goals.count);
    FOR_EACH_ID (goal, query->goals) {
        field->cost_to_go[goal] = 0;
        frontier_push(&frontier, 0, goal, true);
    }
    field->horizon = INFINITY;
    for (uint32_t first; isinf(field->horizon) && (first = frontier_take_bucket(&frontier));) {
        double reached =
            settle(query->topology, tariff.costs, field->cost_to_go, &frontier, first, order);
        if (!whole && highest_cost_needed(guide, field->cost_to_go) < reached)
            field->horizon = reached;
    }
    frontier_clear(&frontier);
    g_free(tariff.own_costs);
}

static void clear_field(void *data)
{
    g_free(((struct field *)data)->next_moves);
}

static struct field *build_field(const struct guide *guide, bool whole)
{
    const struct topology *topology = guide->query->topology;
    if (!effort_spend(guide->query->effort,
                      (uint64_t)topology->move_count * EFFORT_PER_MOVE_SEARCHED))
        return NULL;
    struct field *field =
        derived_new(sizeof(*field) + topology->node_count * sizeof(double), clear_field);
    field->graph_serial = guide->graph->derived.serial;
    field->votes_serial = guide->votes->derived.serial;
    field->veto_signature = guide->query->veto_signature;
    field->next_moves = g_new0(_Atomic uint32_t, topology->node_count);
    field->derived.bytes += topology->node_count * sizeof(uint32_t);
    g_autoptr(GArray) order = guide->graph->forking_actions ? id_array_new() : NULL;
    search(guide, field, whole || order, order);
    if (order && !policy_iterate(guide, ids_of(order), field->cost_to_go))
        g_clear_pointer(&field, derived_unref);
    return field;
}

static bool is_current(const struct field *field, const struct guide *guide)
{
    return field && field->graph_serial == guide->graph->derived.serial &&
           field->votes_serial == guide->votes->derived.serial &&
           field->veto_signature == guide->query->veto_signature;
}

static bool suffices(const void *result, void *data)
{
    const struct field *field = result;
    const struct guide *guide = data;
    return isinf(field->horizon) ||
           (query_is_guided(guide->query) &&
            highest_cost_needed(guide, field->cost_to_go) < field->horizon);
}

/* While episodes keep coming a field serves one request, so only a second one makes it whole. */
static void *derive_field(const void *old, G_GNUC_UNUSED struct version then, void *data)
{
    const struct guide *guide = data;
    if (is_current(old, guide) && suffices(old, data))
        return derived_ref(old);
    return build_field(guide, is_current(old, guide) || !query_is_guided(guide->query));
}

struct field *field_obtain(const struct guide *guide)
{
    static const struct recipe RECIPE = {derive_field, suffices};
    return query_obtain(guide->query, KEY_JOURNEY, &RECIPE, (void *)guide);
}
