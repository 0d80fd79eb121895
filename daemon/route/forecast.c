#include "daemon/route/forecast.h"

#include "daemon/route/chain.h"

/* Trying an action until the robot is somewhere else, or lost. */
struct crossing {
    /* The chance that a try is the last. */
    double leaving;
    double tries;
    double seconds;
};

static struct crossing cross(const struct network *network, uint32_t action)
{
    const struct topology *topology = network->topology;
    double leaving = 0;
    FOR_EACH_ID (move, moves_of(topology, action))
        if (topology->moves[move].to != topology->actions[action].node)
            leaving += network->prices->true_chances[move];
    return (struct crossing){leaving, with_retries(1, leaving),
                             with_retries(network->prices->seconds[action], leaving)};
}

/* A state per node. Returns what a visit to each adds to a trip. */
static struct crossing *build_chain(const struct policy *policy, struct chain *chain)
{
    const struct topology *topology = policy->network.topology;
    struct crossing *crossings = g_new0(struct crossing, topology->node_count);
    for (uint32_t node = 0; node < topology->node_count; node++) {
        uint32_t action = topology->moves[policy_move(policy, node)].action;
        chain_add_state(chain, action ? 0 : 1);
        if (!action)
            continue;
        crossings[node] = cross(&policy->network, action);
        FOR_EACH_ID (move, moves_of(topology, action)) {
            double chance = policy->network.prices->true_chances[move];
            if (chance > 0)
                chain_add_link(chain, topology->moves[move].to, chance / crossings[node].leaving);
        }
    }
    return crossings;
}

/* From totals in which a trip that does not arrive counts 0 steps and seconds. */
static struct forecast given_arrival(double chance, double steps, double seconds)
{
    return chance > 0 ? (struct forecast){chance, steps / chance, seconds / chance}
                      : (struct forecast){0};
}

struct forecast *forecast_everywhere(const struct policy *policy)
{
    size_t count = policy->network.topology->node_count;
    g_autoptr(Chain) chain = chain_new();
    g_autofree struct crossing *crossings = build_chain(policy, chain);
    g_autofree double *gain = g_new0(double, 4 * count);
    double *arrival = gain + count;
    double *steps = arrival + count;
    double *seconds = steps + count;
    for (size_t node = 0; node < count; node++) {
        gain[node] = policy->cost_to_go[node] == 0;
        /* Without dead ends this guess is the solution. */
        arrival[node] = 1;
    }
    chain_solve(chain, gain, arrival);
    for (size_t node = 0; node < count; node++)
        gain[node] = arrival[node] * crossings[node].tries;
    chain_solve(chain, gain, steps);
    for (size_t node = 0; node < count; node++)
        gain[node] = arrival[node] * crossings[node].seconds;
    chain_solve(chain, gain, seconds);
    struct forecast *forecasts = g_new(struct forecast, count);
    for (size_t node = 0; node < count; node++)
        forecasts[node] = given_arrival(arrival[node], steps[node], seconds[node]);
    return forecasts;
}

bool forecast_from(const struct policy *policy, const struct forecast *everywhere, uint32_t node,
                   struct forecast *forecast)
{
    const struct network *network = &policy->network;
    *forecast = everywhere ? everywhere[node]
                           : (struct forecast){.arrival_chance = !isinf(policy->cost_to_go[node])};
    for (uint32_t move; !everywhere && (move = policy_move(policy, node));) {
        uint32_t action = network->topology->moves[move].action;
        if (network->prices->traits[action] & TRAIT_FORKS)
            return false;
        struct crossing crossing = cross(network, action);
        forecast->arrival_chance *= network->prices->true_chances[move] / crossing.leaving;
        forecast->steps += crossing.tries;
        forecast->seconds += crossing.seconds;
        node = network->topology->moves[move].to;
    }
    return true;
}

static void add_outcome(struct forecast *totals, double chance, struct forecast after)
{
    totals->arrival_chance += chance * after.arrival_chance;
    totals->steps += chance * after.arrival_chance * after.steps;
    totals->seconds += chance * after.arrival_chance * after.seconds;
}

/* Turns the forecast after a step that goes as planned into that before one try of it. */
static bool step_back(const struct policy *policy, const struct forecast *everywhere,
                      const struct option *step, struct forecast *forecast)
{
    const struct network *network = &policy->network;
    struct forecast totals = {0};
    add_outcome(&totals, step->chance, *forecast);
    double staying = 1 - step->chance;
    FOR_EACH_ID (move, step->action ? moves_of(network->topology, step->action) : (struct ids){0}) {
        uint32_t end = network->topology->moves[move].to;
        double chance = network->prices->true_chances[move];
        if (chance == 0 || end == step->next || end == step->node)
            continue;
        if (!forecast_from(policy, everywhere, end, forecast))
            return false;
        add_outcome(&totals, chance, *forecast);
        staying -= chance;
    }
    if (staying > TOLERANCE) {
        if (!forecast_from(policy, everywhere, step->node, forecast))
            return false;
        add_outcome(&totals, staying, *forecast);
    }
    *forecast = given_arrival(totals.arrival_chance, totals.steps + totals.arrival_chance,
                              totals.seconds +
                                  totals.arrival_chance * network->prices->seconds[step->action]);
    return true;
}

bool forecast_after_steps(const struct policy *policy, const struct forecast *everywhere,
                          const struct option *steps, uint32_t count, struct forecast *forecast)
{
    bool is_known = forecast_from(policy, everywhere, steps[count - 1].next, forecast);
    while (is_known && count-- > 0)
        is_known = step_back(policy, everywhere, &steps[count], forecast);
    return is_known;
}
