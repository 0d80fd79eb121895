#include "client/replay/baselines.h"

#include <math.h>

#include "client/formats/values/numbers.h"

/* A failure that ended somewhere else is no short cut, but it is better than no route. */
#define ACCIDENT_COST 1e7
/* Among equal ways the more travelled wins. */
#define TIE_COST 1e-6

typedef struct {
    const Roads *roads;
    Router router;
    int64_t depart_us;
} Baseline;

static double predicted_seconds(const Baseline *baseline, const Road *road)
{
    const Roads *roads = baseline->roads;
    switch (baseline->router) {
    case ROUTER_SHORTEST:
        return road_guess(roads, road);
    case ROUTER_MEAN_TIMES:
        return road_mean(roads, road);
    case ROUTER_MEAN_WITH_FAILURES:
        return road_mean(roads, road) +
               road->failure_seconds / (double)MAX(road->timed_traversals, 1);
    default:
        return averages_estimate(&road->averages, (Average)(baseline->router - ROUTER_AVERAGES),
                                 baseline->depart_us, roads->zone, road_prior(roads, road));
    }
}

double baseline_seconds(const Roads *roads, Router router, const Trip *trip, const Road *road)
{
    return predicted_seconds(&(Baseline){roads, router, trip->depart_us}, road);
}

static double cost_of(const Baseline *baseline, const Road *road)
{
    bool by_length = baseline->router == ROUTER_SHORTEST || !roads_are_timed(baseline->roads);
    return (by_length ? road->length : predicted_seconds(baseline, road)) +
           (road->is_accidental ? ACCIDENT_COST : 0) + TIE_COST / (double)(road->traversals + 1);
}

static int compare_by_cost(const void *one, const void *other, void *data)
{
    const double *costs = data;
    unsigned left = ((const Junction *)one)->index;
    unsigned right = ((const Junction *)other)->index;
    return costs[left] != costs[right] ? COMPARE(costs[left], costs[right]) : COMPARE(left, right);
}

/* Searches back from the goal, until the way from `start` can get no cheaper. Returns the road to
 * take from each junction. */
static const Road **search(const Baseline *baseline, const Junction *start, Junction *goal)
{
    unsigned count = g_hash_table_size(baseline->roads->junctions);
    const Road **next_road = g_new0(const Road *, count);
    g_autofree double *costs = g_new(double, count);
    for (unsigned i = 0; i < count; i++)
        costs[i] = i == goal->index ? 0 : INFINITY;
    g_autoptr(GTree) frontier = g_tree_new_with_data(compare_by_cost, costs);
    g_tree_insert(frontier, goal, NULL);
    while (g_tree_nnodes(frontier)) {
        const Junction *nearest = g_tree_node_key(g_tree_node_first(frontier));
        if (costs[nearest->index] >= costs[start->index])
            break;
        g_tree_remove(frontier, nearest);
        for (unsigned i = 0; i < nearest->incoming->len; i++) {
            const Road *road = nearest->incoming->pdata[i];
            if (!road->is_usable || costs[road->from->index] <= costs[nearest->index])
                continue;
            double cost = costs[nearest->index] + cost_of(baseline, road);
            if (cost >= costs[road->from->index])
                continue;
            if (next_road[road->from->index])
                g_tree_remove(frontier, road->from);
            costs[road->from->index] = cost;
            next_road[road->from->index] = road;
            g_tree_insert(frontier, road->from, NULL);
        }
    }
    return next_road;
}

Plan baseline_plan(const Roads *roads, Router router, const Trip *trip)
{
    const Baseline baseline = {roads, router, trip->depart_us};
    const Junction *here = g_hash_table_lookup(roads->junctions, trip_start(trip));
    Junction *goal = g_hash_table_lookup(roads->junctions, trip_goal(trip));
    g_autofree const Road **next_road = search(&baseline, here, goal);
    if (!next_road[here->index])
        return (Plan){0};
    Plan plan = {.nodes = g_ptr_array_new()};
    g_ptr_array_add(plan.nodes, (char *)here->name);
    while (here != goal) {
        const Road *road = next_road[here->index];
        plan.seconds += predicted_seconds(&baseline, road);
        here = road->to;
        g_ptr_array_add(plan.nodes, (char *)here->name);
    }
    return plan;
}
