#include "daemon/plan/route_tree.h"

#include <stdatomic.h>

enum {
    ON_ROUTE = UINT16_MAX,
};

/* A node where routes meet. The time of its own step depends on how a robot gets there. */
struct junction {
    bool is_summed;
    struct route_sums after_its_step;
};

static const struct route_sums NO_STEPS = {.forecast.arrival_chance = 1};

struct route_tree route_tree_new(const struct leg *leg, const struct exits *exits)
{
    return (struct route_tree){leg, exits,
                               g_new0(uint16_t, leg->query->memory->topology->node_count),
                               g_array_new(false, true, sizeof(struct junction)), id_array_new()};
}

void route_tree_clear(struct route_tree *tree)
{
    g_free(tree->marks);
    g_array_unref(tree->junctions);
    g_array_unref(tree->moves);
}

bool route_tree_add(struct route_tree *tree, uint32_t start)
{
    const struct policy *policy = &tree->leg->policy;
    uint32_t node = start;
    while (!tree->marks[node] && policy->cost_to_go[node] > 0) {
        struct hop hop = exits_choose(tree->exits, policy, node);
        if (!hop.move && !tree->leg->votes)
            return false;
        hop = hop.move ? hop : policy_hop(policy, node);
        atomic_store_explicit(&policy->hops[node], hop, memory_order_relaxed);
        tree->marks[node] = ON_ROUTE;
        node = hop.next;
    }
    if (tree->marks[node] == ON_ROUTE)
        tree->marks[node] = g_array_set_size(tree->junctions, tree->junctions->len + 1)->len;
    return true;
}

static struct junction *junction_at(const struct route_tree *tree, uint32_t node)
{
    uint16_t mark = tree->marks[node];
    return mark && mark != ON_ROUTE ? &g_array_index(tree->junctions, struct junction, mark - 1)
                                    : NULL;
}

static void add_sums(struct route_sums *sums, const struct route_sums *more)
{
    sums->forecast.arrival_chance *= more->forecast.arrival_chance;
    sums->forecast.steps += more->forecast.steps;
    sums->forecast.seconds += more->forecast.seconds;
    trip_time_add(&sums->time, more->time);
    sums->forks |= more->forks;
}

/* From a node that the robot reaches by `earlier`, up to the goal or through the step of the first
 * junction. Returns the node whose step was the last. */
static uint32_t sum_stretch(struct route_tree *tree, uint32_t node, uint32_t earlier,
                            struct route_sums *sums)
{
    const struct policy *policy = &tree->leg->policy;
    const struct network *network = &policy->network;
    struct hop hop = policy_hop(policy, node);
    uint32_t last = NOWHERE;
    *sums = NO_STEPS;
    g_array_set_size(tree->moves, 0);
    while (hop.move && !junction_at(tree, last)) {
        id_array_add(tree->moves, hop.move);
        sums->forks |=
            network->prices->traits[network->topology->moves[hop.move].action] & TRAIT_FORKS;
        last = node;
        node = hop.next;
        hop = policy_hop(policy, node);
    }
    sums->forecast = forecast_along(network, ids_of(tree->moves));
    sums->time =
        stretch_time(tree->leg->query, (struct stretch){ids_of(tree->moves), earlier, hop.move},
                     sums->forecast.seconds);
    return last;
}

/* It recurs at most once for each start. */
// NOLINTNEXTLINE(misc-no-recursion)
static struct route_sums sum_from(struct route_tree *tree, uint32_t node, uint32_t earlier)
{
    struct route_sums sums;
    uint32_t last = sum_stretch(tree, node, earlier, &sums);
    struct junction *junction = junction_at(tree, last);
    if (junction && !junction->is_summed) {
        struct hop hop = policy_hop(&tree->leg->policy, last);
        *junction = (struct junction){true, sum_from(tree, hop.next, hop.move)};
    }
    add_sums(&sums, junction ? &junction->after_its_step : &NO_STEPS);
    return sums;
}

struct route_sums route_tree_sum(struct route_tree *tree, uint32_t start)
{
    return sum_from(tree, start, 0);
}
