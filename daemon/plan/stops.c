#include "daemon/plan/stops.h"

#include "daemon/plan/trips/travel.h"
#include "daemon/route/search.h"
#include "proto/contract.h"

enum {
    MAX_POINTS = 1024
};

/* The available actions may rule out the best way. */
static double cost_from_origin(const struct policy *policy, const struct origin *origin,
                               const struct ids *available)
{
    double cost = policy->cost_to_go[origin->node];
    if (!available || cost == 0)
        return origin->cost + cost;
    g_autoptr(GArray) options = options_new();
    const struct option *winner = policy_choose(policy, origin->node, available, options);
    return winner ? winner->cost : INFINITY;
}

static void fill_column(const struct stop_table *table, const struct leg *leg,
                        struct origins origins, uint32_t point, double *cells)
{
    size_t count = table->costs.point_count;
    for (size_t from = 0; from < count; from++)
        cells[from * count + point] = leg->policy.cost_to_go[table->nodes[from]];
    const struct ids *available = find_available(leg->query, leg->query->journey);
    double *least = &cells[count * count + point];
    *least = INFINITY;
    table->origins[point] = origins.at;
    for (const struct origin *origin = origins.at; origin < origins.at + origins.count; origin++) {
        double cost = cost_from_origin(&leg->policy, origin, available);
        cost = travel_weigh_start(leg->query, origin->move, table->nodes[point], cost);
        if (clearly_less(cost, *least)) {
            *least = cost;
            table->origins[point] = origin;
        }
    }
}

/* As leg_open, but for the cost to go alone. Votes take longer than the search, and mostly leave it
 * as it is. */
static bool open_for_costs(struct leg *leg, const struct query *query, struct journey journey)
{
    static const struct vote_counts NO_VOTES;
    if (query->workspace->cache || query->selection.has_goal_episodes ||
        query->costs.prices->any_traits & TRAIT_UNMEASURED)
        return leg_open(leg, query, journey);
    *leg = (struct leg){query, journey, .goals = journey_goal_nodes(journey, query->pool)};
    leg->barriers = barriers_raise(query->memory, &query->restrictions, leg->goals, query->pool);
    double *cost_to_go = POOL_ARRAY(query->pool, double, query->memory->topology->node_count);
    leg->policy = (struct policy){network_within(query, &leg->barriers), .cost_to_go = cost_to_go};
    leg->policy.network.votes = &NO_VOTES;
    search_costs_to_go(&leg->policy.network, leg->goals, cost_to_go);
    return true;
}

/* What a search holds is given back before the next. */
static bool measure_point(const struct stop_table *table, const struct query *query,
                          struct origins origins, struct stop end, uint32_t point, double *cells)
{
    struct pool pool = {0};
    g_autoptr(GPtrArray) results = results_new();
    struct workspace workspace = *query->workspace;
    struct query passing = *query;
    passing.workspace = &workspace;
    passing.pool = workspace.pool = &pool;
    workspace.results = results;
    workspace.cache = point < MAX_CACHED_STOPS ? workspace.cache : NULL;
    struct place place = place_of_node(&passing, table->nodes[point]);
    struct leg leg;
    bool finished =
        !*workspace.cancelled &&
        open_for_costs(&leg, &passing,
                       journey_to(query->journey,
                                  table->nodes[point] == NOWHERE ? end : (struct stop){&place, 1}));
    if (finished)
        fill_column(table, &leg, origins, point, cells);
    pool_clear(&pool);
    return finished;
}

static bool list_points(struct stop_table *table, const struct query *query,
                        const struct stop *stops, uint32_t count)
{
    uint32_t *first_points = POOL_ZEROS(query->pool, uint32_t, count + 1);
    g_autoptr(GArray) nodes = id_array_new();
    for (uint32_t i = 0; i < count; i++) {
        if (i + 1 == count && !query->request->visit_all) {
            id_array_add(nodes, NOWHERE);
        } else {
            FOR_EACH_ID (node, nodes_by_name(query, stops[i].places->nodes))
                id_array_add(nodes, node);
            if (nodes->len > MAX_POINTS)
                return FAIL(query->workspace->error, INVALID_ARGUMENT,
                            "the stations to stop at have more than %d nodes in all", MAX_POINTS);
        }
        first_points[i + 1] = nodes->len;
    }
    table->costs = (struct stop_costs){first_points, .point_count = nodes->len};
    table->nodes = pool_copy_array(query->pool, nodes);
    return true;
}

bool stop_table_measure(struct stop_table *table, const struct query *query, struct origins origins,
                        const struct stop *stops, uint32_t count)
{
    if (!list_points(table, query, stops, count))
        return false;
    size_t points = table->costs.point_count;
    double *cells = POOL_ARRAY(query->pool, double, (points + 1) * points);
    table->costs.table = cells;
    table->origins = POOL_ARRAY(query->pool, const struct origin *, points);
    for (uint32_t point = 0; point < points; point++)
        if (!measure_point(table, query, origins, stops[count - 1], point, cells))
            return false;
    return true;
}

uint32_t stop_table_row(const struct stop_table *table, uint32_t node)
{
    uint32_t point = 0;
    while (point < table->costs.point_count && table->nodes[point] != node)
        point++;
    return point;
}
