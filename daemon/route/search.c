#include "daemon/route/search.h"

#include "daemon/route/frontier.h"
#include "daemon/route/policy_iteration.h"

static double expected_loss(const struct network *network, uint32_t action)
{
    double lost = 0;
    FOR_EACH_ID (move, moves_of(network->topology, action))
        lost += network->topology->moves[move].to == NOWHERE ? network->prices->chances[move] : 0;
    return lost * penalty_for(network->prices, NOWHERE);
}

/* Per arrival, the cost of trying its action until it makes that move, as if no other outcome took
 * the robot anywhere. That is exact unless the action forks. Returns the least. */
static double cost_arrivals(const struct network *network, double *costs)
{
    const struct network own = *network;
    const struct topology topology = *own.topology;
    const double *chances = own.prices->chances;
    double cheapest = G_MAXFLOAT;
    for (uint32_t move = 1; move < topology.move_count; move++) {
        uint32_t action = topology.moves[move].action;
        double cost = own.per_try[action];
        if (chances[move] == 0 || own.vetoed[action])
            cost = INFINITY;
        else if (chances[move] < 1)
            cost = with_retries(cost + expected_loss(network, action), chances[move]);
        costs[topology.arrival_places[move]] = cost;
        cheapest = MIN(cheapest, cost);
    }
    return cheapest;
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
static void search(const struct topology *topology, const double *costs, double cheapest,
                   struct ids goals, double *cost_to_go, GArray *order)
{
    for (uint32_t node = 0; node < topology->node_count; node++)
        cost_to_go[node] = INFINITY;
    struct frontier frontier;
    frontier_init(&frontier, cheapest, (size_t)arrival_count(topology) + goals.count);
    FOR_EACH_ID (goal, goals) {
        cost_to_go[goal] = 0;
        frontier_push(&frontier, 0, goal);
    }
    g_autofree struct label *settled =
        g_new(struct label, topology->node_count + arrival_count(topology) + 2);
    for (uint32_t first; (first = frontier_take_bucket(&frontier));) {
        uint32_t count = list_settled(&frontier, first, cost_to_go, settled);
        struct label *end = settled + count;
        for (uint32_t i = 0; i < count; i++)
            end = relax(&topology->arrivals, costs, settled[i], cost_to_go, end);
        for (const struct label *lowered = settled + count; lowered < end; lowered++)
            frontier_push(&frontier, lowered->cost, lowered->node);
        for (uint32_t i = 0; i < count && order; i++)
            id_array_add(order, settled[i].node);
    }
    frontier_clear(&frontier);
}

void search_costs_to_go(const struct network *network, struct ids goals, double *cost_to_go)
{
    const struct topology *topology = network->topology;
    g_autofree double *costs = g_new(double, arrival_count(topology) + 1);
    g_autoptr(GArray) order = network->prices->any_traits & TRAIT_FORKS ? id_array_new() : NULL;
    search(topology, costs, cost_arrivals(network, costs), goals, cost_to_go, order);
    if (order)
        policy_iterate(network, ids_of(order), costs, cost_to_go);
}
