/* Computes the expected cost to go from every node. */
#include "daemon/planner/frontier.h"
#include "daemon/planner/policy.h"
#include "daemon/planner/routes.h"

enum {
    EFFORT_PER_REPRICED_NODE = 30,
    EFFORT_PER_FORK = 300,
};

/* The graph's arrival costs, with the changes that one journey makes to them. */
struct tariff {
    const struct guide *guide;
    const double *costs;
    /* NULL until something differs. */
    double *own_costs;
    double cheapest;
};

static double *own_costs(struct tariff *tariff)
{
    size_t count = arrival_count(tariff->guide->query->topology) + 1;
    if (!tariff->own_costs)
        tariff->costs = tariff->own_costs = g_memdup2(tariff->costs, count * sizeof(double));
    return tariff->own_costs;
}

/* INFINITY closes the action. */
static void reprice(struct tariff *tariff, uint32_t action, double price)
{
    const struct topology *topology = tariff->guide->query->topology;
    FOR_EACH_ID (move, moves_of(topology, action)) {
        double cost = graph_arrival_cost(tariff->guide->graph, topology, move, price);
        own_costs(tariff)[topology->arrival_places[move]] = cost;
        tariff->cheapest = MIN(tariff->cheapest, cost);
    }
}

/* Goal episodes change the prices of all kinds of action. */
static void apply_models(struct tariff *tariff)
{
    const struct guide *guide = tariff->guide;
    FOR_EACH_ID (node, guide->votes->contested_nodes) {
        struct standing standing = standing_at(&guide->poll, node);
        FOR_EACH_ID (action, actions_at(guide->query->topology, node))
            reprice(tariff, action, guide_price(guide, standing, action));
    }
}

/* Habit concerns only actions with one outcome, whose cost is their price. */
VECTORIZED static void apply_habits(struct tariff *tariff)
{
    const struct topology topology = *tariff->guide->query->topology;
    const struct poll poll = tariff->guide->poll;
    double *costs = own_costs(tariff);
    FOR_EACH_ID (node, tariff->guide->votes->contested_nodes) {
        struct standing standing = standing_at(&poll, node);
        FOR_EACH_ID (action, actions_at(&topology, standing.habitual ? node : NOWHERE)) {
            double habit = habit_of(&poll, standing, action);
            FOR_EACH_ID (move, moves_of(&topology, action))
                costs[topology.arrival_places[move]] *= habit;
        }
    }
}

static uint32_t count_repriced_nodes(const struct guide *guide)
{
    bool votes_set_prices = guide->graph->timed_actions < guide->graph->taken_actions ||
                            guide->query->selection.has_models;
    return votes_set_prices ? guide->votes->contested_nodes.count : 0;
}

static struct tariff tariff_new(const struct guide *guide)
{
    const struct query *query = guide->query;
    const struct topology *topology = query->topology;
    struct tariff tariff = {guide, guide->graph->arrival_costs, NULL,
                            guide->graph->cheapest_arrival};
    if (count_repriced_nodes(guide))
        (query->selection.has_models ? apply_models : apply_habits)(&tariff);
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

struct label {
    double cost;
    uint32_t node;
};

/* Lists the nodes of a bucket that have not since got a lower cost, and returns their number. */
static inline uint32_t list_settled(const struct frontier *frontier, uint32_t entry,
                                    const double *cost_to_go, struct label *settled)
{
    uint32_t count = 0;
    for (; entry; entry = frontier->entries[entry].next) {
        settled[count] =
            (struct label){frontier->entries[entry].cost, frontier->entries[entry].node};
        count += bits_of(settled[count].cost) == bits_of(cost_to_go[settled[count].node]);
    }
    return count;
}

/* Lists the nodes whose cost the arrivals at one node lower, and returns the end of the list. */
static inline struct label *relax(const struct groups *arrivals, const double *costs,
                                  struct label settled, double *cost_to_go, struct label *lowered)
{
    const uint32_t *origins = arrivals->members;
    for (uint32_t place = arrivals->first[settled.node], end = arrivals->first[settled.node + 1];
         place < end; place++) {
        uint64_t cost = bits_of(cost_before(settled.cost, costs[place]));
        uint32_t origin = origins[place];
        uint64_t known = bits_of(cost_to_go[origin]);
        uint64_t lower = cost < known;
        uint64_t kept = known ^ ((known ^ cost) & -lower);
        memcpy(&cost_to_go[origin], &kept, sizeof(kept));
        memcpy(&lowered->cost, &cost, sizeof(cost));
        lowered->node = origin;
        lowered += lower;
    }
    return lowered;
}

/* Dijkstra's search, backward from the goals. With an `order` it lists the nodes there. */
VECTORIZED static void search(struct tariff tariff, struct field *field, bool whole, GArray *order)
{
    const struct guide *guide = tariff.guide;
    const struct query *query = guide->query;
    for (uint32_t node = 0; node < query->topology->node_count; node++)
        field->cost_to_go[node] = INFINITY;
    struct frontier frontier;
    frontier_init(&frontier, MIN(tariff.cheapest, G_MAXFLOAT),
                  (size_t)arrival_count(query->topology) + query->goals.count);
    FOR_EACH_ID (goal, query->goals) {
        field->cost_to_go[goal] = 0;
        frontier_push(&frontier, 0, goal);
    }
    field->horizon = INFINITY;
    const struct groups *arrivals = &query->topology->arrivals;
    g_autofree struct label *settled =
        g_new(struct label, query->topology->node_count + arrival_count(query->topology) + 2);
    for (uint32_t first; isinf(field->horizon) && (first = frontier_take_bucket(&frontier));) {
        uint32_t count = list_settled(&frontier, first, field->cost_to_go, settled);
        struct label *end = settled + count;
        for (uint32_t i = 0; i < count; i++)
            end = relax(arrivals, tariff.costs, settled[i], field->cost_to_go, end);
        for (const struct label *lowered = settled + count; lowered < end; lowered++) {
            frontier_push(&frontier, lowered->cost, lowered->node);
            prefetch(&tariff.costs[arrivals->first[lowered->node]]);
            prefetch(&arrivals->members[arrivals->first[lowered->node]]);
        }
        for (uint32_t i = 0; i < count && order; i++)
            id_array_add(order, settled[i].node);
        if (!whole && count && highest_cost_needed(guide, field->cost_to_go) < settled[0].cost)
            field->horizon = settled[0].cost;
    }
    frontier_clear(&frontier);
}

static void clear_field(void *data)
{
    struct field *field = data;
    routes_free(field->routes);
    g_free(field->prospects);
}

static struct sources sources_of(const struct guide *guide)
{
    return (struct sources){guide->graph->derived.serial, guide->votes->derived.serial,
                            guide->query->veto_signature};
}

static struct field *build_field(const struct guide *guide, bool whole)
{
    const struct topology *topology = guide->query->topology;
    uint64_t forks = guide->graph->forking_actions;
    uint64_t repriced = count_repriced_nodes(guide);
    if (!effort_spend(guide->query->effort,
                      (uint64_t)topology->move_count * EFFORT_PER_MOVE_SEARCHED * (forks ? 4 : 1) +
                          forks * EFFORT_PER_FORK + repriced * EFFORT_PER_REPRICED_NODE))
        return NULL;
    struct field *field =
        derived_new(sizeof(*field) + topology->node_count * sizeof(double), clear_field);
    field->sources = sources_of(guide);
    field->routes = routes_new(topology->node_count);
    field->derived.bytes +=
        topology->node_count *
        (ROUTES_BYTES_PER_NODE + (graph_forks_widely(guide->graph) ? sizeof(struct prospect) : 0));
    g_autoptr(GArray) order =
        forks ? g_array_sized_new(false, false, sizeof(uint32_t), topology->node_count) : NULL;
    struct tariff tariff = tariff_new(guide);
    search(tariff, field, whole || forks, order);
    if (forks && !policy_iterate(guide, ids_of(order), own_costs(&tariff), field->cost_to_go))
        g_clear_pointer(&field, derived_unref);
    g_free(tariff.own_costs);
    return field;
}

static bool is_current(const struct field *field, const struct guide *guide)
{
    struct sources sources = sources_of(guide);
    return field && memcmp(&field->sources, &sources, sizeof(sources)) == 0;
}

static bool is_whole(const void *field)
{
    return isinf(((const struct field *)field)->horizon);
}

/* While episodes keep coming a field serves one request. So the first gets only what it needs, and
 * the cache only a note of it. A second makes it whole. */
static void *derive_field(const void *old, G_GNUC_UNUSED struct version then, void *data)
{
    const struct guide *guide = data;
    if (is_current(old, guide) && is_whole(old))
        return derived_ref(old);
    return build_field(guide, is_current(old, guide) || !query_is_guided(guide->query));
}

static void *note_field(const void *result)
{
    struct field *note = derived_new(sizeof(*note), NULL);
    note->sources = ((const struct field *)result)->sources;
    return note;
}

struct field *field_obtain(const struct guide *guide)
{
    static const struct recipe RECIPE = {derive_field, .is_whole = is_whole, .note = note_field,
                                         .is_cheap = true};
    return query_obtain(guide->query, KEY_JOURNEY, &RECIPE, (void *)guide);
}
