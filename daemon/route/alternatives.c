/* The penalty method: the routes found so far become dearer, until the search finds another. */
#include "daemon/route/alternatives.h"

#include "daemon/route/search.h"

enum {
    MAX_SEARCHES = 10,
    /* In costs of the advised route. */
    MAX_STRETCH = 3,
};

static const double MAX_OVERLAP = 0.75;
/* As a share of the price. It doubles whenever a search finds nothing new. */
static const double FIRST_PENALTY = 0.5;

static double route_cost(const struct network *network, const GArray *steps)
{
    double cost = 0;
    FOR_EACH_OPTION (step, steps)
        cost += step_cost(network_quote(network, step->action).price, step->chance);
    return cost;
}

/* The share of a route's price that lies on this set of actions. */
static double share_on(const struct network *network, const GArray *steps, struct ids actions)
{
    double all = 0;
    double shared = 0;
    FOR_EACH_OPTION (step, steps) {
        double price = quote_of(network->prices, step->action)->price;
        all += price;
        shared += id_set_has(actions, step->action) ? price : 0;
    }
    return shared / all;
}

/* Sets the overlap. */
static bool is_new(const struct network *network, struct alternative *route, const GArray *advised,
                   const struct alternative *found, uint32_t count)
{
    g_autoptr(GArray) actions = id_array_new();
    FOR_EACH_OPTION (step, route->steps)
        id_array_add(actions, step->action);
    id_array_make_set(actions);
    double most = route->overlap = share_on(network, advised, ids_of(actions));
    for (uint32_t i = 0; i < count; i++)
        most = MAX(most, share_on(network, found[i].steps, ids_of(actions)));
    return !clearly_less(MAX_OVERLAP, most);
}

static void penalise(struct network *network, const GArray *steps, double share, struct pool *pool)
{
    g_autofree struct delay *penalties = g_new(struct delay, steps->len);
    for (uint32_t i = 0; i < steps->len; i++) {
        uint32_t action = option_at(steps, i)->action;
        struct node_vote vote = network_vote(network, option_at(steps, i)->node);
        double price = node_vote_factor(&vote, action) * quote_of(network->prices, action)->price;
        penalties[i] = (struct delay){action, .seconds = share * price};
    }
    delays_add(&network->delays, penalties, steps->len, pool);
}

/* The start has a way on, since penalties close nothing. */
static GArray *find_cheapest(const struct alternatives_task *task, const struct network *network)
{
    g_autofree double *cost_to_go = g_new(double, network->topology->node_count);
    g_autofree _Atomic struct hop *hops = g_new0(_Atomic struct hop, network->topology->node_count);
    search_costs_to_go(network, task->goals, cost_to_go);
    struct policy policy = {*network, cost_to_go, hops};
    g_autoptr(GArray) options = options_new();
    GArray *steps = options_new();
    policy_follow(&policy, policy_choose(&policy, task->start, task->available, options), steps);
    return steps;
}

/* Equals keep their order. */
static void insert_by_cost(struct alternative *found, uint32_t count, struct alternative route)
{
    for (; count && clearly_less(route.cost, found[count - 1].cost); count--)
        found[count] = found[count - 1];
    found[count] = route;
}

uint32_t alternatives_find(const struct alternatives_task *task, uint32_t most,
                           struct alternative *found)
{
    const struct network *network = task->network;
    g_autoptr(GArray) advised = options_new();
    FOR_EACH_ID (move, task->advised_moves) {
        struct option step = option_of_move(network, move);
        g_array_append_val(advised, step);
    }
    double dearest = MAX_STRETCH * route_cost(network, advised);
    double penalty = FIRST_PENALTY;
    struct network penalised = *network;
    penalise(&penalised, advised, penalty, task->pool);
    uint32_t count = 0;
    for (int search = 0; search < MAX_SEARCHES && count < most; search++) {
        g_autoptr(GArray) steps = find_cheapest(task, &penalised);
        struct alternative route = {steps, .cost = route_cost(network, steps)};
        if (!clearly_less(dearest, route.cost) && is_new(network, &route, advised, found, count)) {
            g_array_ref(steps);
            insert_by_cost(found, count++, route);
        } else {
            penalty *= 2;
        }
        penalise(&penalised, steps, penalty, task->pool);
    }
    return count;
}
