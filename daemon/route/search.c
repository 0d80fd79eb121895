#include "daemon/route/search.h"

#include "daemon/route/frontier.h"
#include "daemon/route/policy_iteration.h"
#include "daemon/route/slips.h"

/* The prices' step costs, with the changes that one journey makes to them. */
struct step_costs {
    const struct network *network;
    /* NULL until something differs. */
    double *own;
    double cheapest;
};

static double *own_costs(struct step_costs *costs)
{
    const struct network *network = costs->network;
    if (!costs->own)
        costs->own = g_memdup2(network->prices->step_costs,
                               (arrival_count(network->topology) + 1) * sizeof(double));
    return costs->own;
}

static void set_price(struct step_costs *costs, uint32_t action, double price)
{
    const struct topology *topology = costs->network->topology;
    FOR_EACH_ID (move, moves_of(topology, action)) {
        double cost = step_cost(price, move_chance(costs->network->prices, topology, move));
        own_costs(costs)[topology->arrival_places[move]] = cost;
        costs->cheapest = MIN(costs->cheapest, cost);
    }
}

static void reprice_node(struct step_costs *costs, uint32_t node)
{
    const struct network *network = costs->network;
    struct node_vote vote = network_vote(network, node);
    FOR_EACH_ID (action, actions_at(network->topology, node))
        if (network_can_use(network, action))
            set_price(costs, action, network_price(network, &vote, action));
}

static struct step_costs find_step_costs(const struct network *network)
{
    const struct topology *topology = network->topology;
    struct step_costs costs = {network, NULL, network->prices->cheapest_step};
    struct node_vote none = {network->prices, &(struct vote_counts){.nodes.count = 0}, .total = 0};
    for (uint32_t action = 1; network->other_prices && action < topology->action_count; action++)
        if (network->other_prices[action] != quote_of(network->prices, action)->price)
            set_price(&costs, action, network_price(network, &none, action));
    for (uint32_t i = 0; i < network->delays.count; i++) {
        uint32_t action = network->delays.at[i].action;
        if (network_can_use(network, action))
            set_price(&costs, action, network_price(network, &none, action));
    }
    FOR_EACH_ID (node, votes_change_prices(network->prices, network->votes) ? network->votes->nodes
                                                                            : (struct ids){0})
        reprice_node(&costs, node);
    const bool *end = network->vetoed + topology->action_count;
    for (const bool *at = network->vetoed + 1; (at = memchr(at, true, (size_t)(end - at))); at++)
        set_price(&costs, (uint32_t)(at - network->vetoed), INFINITY);
    FOR_EACH_ID (move, network->shunned_moves)
        own_costs(&costs)[topology->arrival_places[move]] = INFINITY;
    return costs;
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
        for (const struct label *lowered = settled + count; lowered < end; lowered++) {
            frontier_push(&frontier, lowered->cost, lowered->node);
            /* Its arrivals are read a few buckets from now. */
            uint32_t place = topology->arrivals.first[lowered->node];
            __builtin_prefetch(&costs[place]);
            __builtin_prefetch(&topology->arrivals.members[place]);
        }
        for (uint32_t i = 0; i < count && order; i++)
            id_array_add(order, settled[i].node);
    }
    frontier_clear(&frontier);
}

static void search_with(const struct step_costs *costs, struct ids goals, double *cost_to_go,
                        GArray *order)
{
    const struct network *network = costs->network;
    search(network->topology, costs->own ? costs->own : network->prices->step_costs,
           costs->cheapest, goals, cost_to_go, order);
}

/* Returns whether the fork now counts as a sure step, or cannot be of use. */
static bool pay_for_slips(struct step_costs *costs, const double *cost_to_go, uint32_t action)
{
    const struct network *network = costs->network;
    const struct topology *topology = network->topology;
    uint32_t move = usual_move(network, action);
    if (!move)
        return false;
    double *cost = &own_costs(costs)[topology->arrival_places[move]];
    if (isinf(*cost))
        return true;
    double price = *cost * network_chance(network, move);
    double factor = slip_factor(network, cost_to_go, action, topology->moves[move].to, price);
    *cost = factor > 0 ? factor * price : *cost;
    costs->cheapest = MIN(costs->cheapest, *cost);
    return factor > 0;
}

/* Those that are left once the slips have been paid for. `cost_to_go` may be NULL to leave all. */
static GArray *list_forks(struct step_costs *costs, const double *cost_to_go)
{
    const struct network *network = costs->network;
    GArray *forks = id_array_new();
    for (uint32_t action = 1; action < network->topology->action_count; action++)
        if (network->prices->traits[action] & TRAIT_FORKS &&
            !(cost_to_go && pay_for_slips(costs, cost_to_go, action)))
            id_array_add(forks, action);
    return forks;
}

void search_costs_to_go(const struct network *network, struct ids goals, double *cost_to_go)
{
    struct step_costs costs = find_step_costs(network);
    bool has_forks = network->prices->any_traits & TRAIT_FORKS;
    bool pays_for_slips = has_forks && !network_is_exact(network);
    if (pays_for_slips)
        search_with(&costs, goals, cost_to_go, NULL);
    g_autoptr(GArray) forks =
        has_forks ? list_forks(&costs, pays_for_slips ? cost_to_go : NULL) : NULL;
    g_autoptr(GArray) order = forks && forks->len ? id_array_new() : NULL;
    search_with(&costs, goals, cost_to_go, order);
    if (order)
        policy_iterate(network, ids_of(forks), ids_of(order), own_costs(&costs), cost_to_go);
    g_free(costs.own);
}
