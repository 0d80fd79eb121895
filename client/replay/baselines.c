#include "client/replay/baselines.h"

#include <math.h>

#include "client/formats/values/numbers.h"

/* A failure that ended somewhere else is no short cut, but it is better than no route. */
#define ACCIDENT_COST 1e7
/* Among equal ways the more travelled wins. */
#define TIE_COST 1e-6

static double predicted_seconds(const Baseline *baseline, const Road *road)
{
    if (baseline->router != ROUTER_SHORTEST && road->timed_traversals) {
        double lost = baseline->router == ROUTER_MEAN_WITH_FAILURES ? road->failure_seconds : 0;
        return (road->traversal_seconds + lost) / (double)road->timed_traversals;
    }
    if (road->assumed_seconds > 0)
        return road->assumed_seconds;
    double pace = baseline->roads->seconds_per_length;
    return road->length * (road->speed_limit > 0 ? fmax(pace, 1 / road->speed_limit) : pace);
}

static double cost_of(const Baseline *baseline, const Road *road)
{
    bool by_length =
        baseline->router == ROUTER_SHORTEST || baseline->roads->seconds_per_length == 0;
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

static void begin_search(Baseline *baseline, Junction *goal)
{
    unsigned count = g_hash_table_size(baseline->roads->junctions);
    baseline_clear(baseline);
    baseline->goal = goal;
    baseline->next_road = g_new0(const Road *, count);
    baseline->costs = g_new(double, count);
    for (unsigned i = 0; i < count; i++)
        baseline->costs[i] = i == goal->index ? 0 : INFINITY;
    baseline->frontier = g_tree_new_with_data(compare_by_cost, baseline->costs);
    g_tree_insert(baseline->frontier, goal, NULL);
}

/* Goes on until the way from `start` can get no cheaper. */
static void search_up_to(Baseline *baseline, const Junction *start)
{
    GTree *frontier = baseline->frontier;
    double *costs = baseline->costs;
    while (g_tree_nnodes(frontier)) {
        const Junction *nearest = g_tree_node_key(g_tree_node_first(frontier));
        if (costs[nearest->index] >= costs[start->index])
            return;
        g_tree_remove(frontier, nearest);
        for (unsigned i = 0; i < nearest->incoming->len; i++) {
            const Road *road = nearest->incoming->pdata[i];
            double cost = costs[nearest->index] + cost_of(baseline, road);
            if (cost >= costs[road->from->index])
                continue;
            g_tree_remove(frontier, road->from);
            costs[road->from->index] = cost;
            baseline->next_road[road->from->index] = road;
            g_tree_insert(frontier, road->from, NULL);
        }
    }
}

Plan baseline_plan(Baseline *baseline, const char *start, const char *goal)
{
    const Junction *here = g_hash_table_lookup(baseline->roads->junctions, start);
    Junction *end = g_hash_table_lookup(baseline->roads->junctions, goal);
    if (!here || !end)
        return (Plan){0};
    if (end != baseline->goal)
        begin_search(baseline, end);
    search_up_to(baseline, here);
    if (!baseline->next_road[here->index])
        return (Plan){0};
    Plan plan = {.nodes = g_ptr_array_new()};
    g_ptr_array_add(plan.nodes, (char *)here->name);
    while (here != end) {
        const Road *road = baseline->next_road[here->index];
        plan.seconds += predicted_seconds(baseline, road);
        here = road->to;
        g_ptr_array_add(plan.nodes, (char *)here->name);
    }
    return plan;
}

void baseline_clear(Baseline *baseline)
{
    g_free(baseline->next_road);
    g_free(baseline->costs);
    g_clear_pointer(&baseline->frontier, g_tree_destroy);
}
