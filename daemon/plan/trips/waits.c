#include "daemon/plan/trips/waits.h"

#include "daemon/route/frontier.h"

static double find_wait(const struct waits *waits, uint32_t action, double time, GArray *delays)
{
    double robots =
        traffic_ahead(waits->traffic, action, action == waits->begun_action ? waits->begun : time);
    struct delay delay = {action, DELAY_QUEUE,
                          robots > 0 ? robots * seconds_per_robot(waits->knowledge, action) : 0};
    if (delay.seconds > 0)
        g_array_append_val(delays, delay);
    return delay.seconds;
}

double waits_along(const struct waits *waits, const struct network *network, struct ids moves,
                   GArray *delays)
{
    double time = waits->start;
    double sum = 0;
    FOR_EACH_ID (move, moves) {
        uint32_t action = network->topology->moves[move].action;
        sum += find_wait(waits, action, time + sum, delays);
        time += network_quote(network, action).seconds;
    }
    return sum;
}

/* Dijkstra's search, forward in time. */
struct exploration {
    const struct waits *waits;
    const struct policy *policy;
    double bound;
    struct frontier frontier;
    /* Per node. */
    struct arrival_label {
        bool is_reached;
        bool is_settled;
        double cost;
        double time;
    } * labels;
    GArray *delays;
};

static void reach(struct exploration *exploration, uint32_t node, double cost, double time)
{
    struct arrival_label *label = &exploration->labels[node];
    if (label->is_settled ||
        clearly_less(exploration->bound, cost + exploration->policy->cost_to_go[node]))
        return;
    if (!label->is_reached || cost < label->cost)
        frontier_push(&exploration->frontier, cost, node);
    else if (cost > label->cost || time >= label->time)
        return;
    *label = (struct arrival_label){true, false, cost, time};
}

static void settle(struct exploration *exploration, uint32_t node)
{
    const struct network *network = &exploration->policy->network;
    struct arrival_label *label = &exploration->labels[node];
    if (label->is_settled || exploration->policy->cost_to_go[node] == 0)
        return;
    label->is_settled = true;
    struct node_vote vote = network_vote(network, node);
    FOR_EACH_ID (action, actions_at(network->topology, node)) {
        if (!network_can_use(network, action))
            continue;
        double wait = find_wait(exploration->waits, action, label->time, exploration->delays);
        double price = network_price(network, &vote, action) + wait;
        double time = label->time + network_quote(network, action).seconds + wait;
        FOR_EACH_ID (move, moves_of(network->topology, action))
            if (network_chance(network, move) > 0)
                reach(exploration, network->topology->moves[move].to,
                      label->cost + step_cost(price, network_chance(network, move)), time);
    }
}

static void explore(struct exploration *exploration, uint32_t start)
{
    const struct network *network = &exploration->policy->network;
    struct frontier *frontier = &exploration->frontier;
    /* Goal episodes make steps cheaper than their prices. */
    frontier_init(frontier,
                  network->votes->follows_goal_episodes ? G_MINFLOAT
                                                        : network->prices->cheapest_step,
                  arrival_count(network->topology) + 1);
    reach(exploration, start, 0, exploration->waits->start);
    for (uint32_t entry; (entry = frontier_take_bucket(frontier));)
        for (; entry; entry = frontier->entries[entry].next)
            settle(exploration, frontier->entries[entry].node);
    frontier_clear(frontier);
}

void waits_find(const struct waits *waits, const struct policy *policy, double cost,
                struct ids cheapest, struct ids other, GArray *delays)
{
    const struct topology *topology = policy->network.topology;
    g_autoptr(GArray) walked = g_array_new(false, false, sizeof(struct delay));
    double waited = waits_along(waits, &policy->network, cheapest, walked);
    /* Queues only ever add, so a route that meets none stays the cheapest. */
    if (waited == 0) {
        waits_along(waits, &policy->network, other, delays);
        return;
    }
    waits_along(waits, &policy->network, other, walked);
    g_autofree struct arrival_label *labels = g_new0(struct arrival_label, topology->node_count);
    explore(&(struct exploration){waits, policy, cost + waited, .labels = labels, .delays = delays},
            move_origin(topology, cheapest.at[0]));
    g_autofree bool *is_listed = g_new0(bool, topology->action_count);
    FOR_EACH_ELEMENT (const struct delay, delay, walked) {
        if (!labels[topology->actions[delay->action].node].is_settled && !is_listed[delay->action])
            g_array_append_vals(delays, delay, 1);
        is_listed[delay->action] = true;
    }
}
