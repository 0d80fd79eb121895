#include "daemon/route/forecast.h"

#include "daemon/route/chain.h"
#include "daemon/route/slips.h"

/* The chance that a passage of the move's action makes it. */
static double chance_in_passage(const struct network *network, uint32_t move)
{
    return (1 - quote_of(network->prices, network->topology->moves[move].action)->loss) *
           network_chance(network, move);
}

/* Gives what a passage adds to a trip, and returns whether it counts as sure to make the move. */
static bool quote_move(const struct policy *policy, uint32_t move, struct quote *quote)
{
    const struct network *network = &policy->network;
    struct move parts = network->topology->moves[move];
    *quote = network_quote(network, parts.action);
    if (!(network->prices->traits[parts.action] & TRAIT_FORKS))
        return true;
    if (network_is_exact(network) || move != usual_move(network, parts.action))
        return false;
    struct node_vote vote = network_vote(network, move_origin(network->topology, move));
    double factor = slip_factor(network, policy->cost_to_go, parts.action, parts.to,
                                network_price(network, &vote, parts.action));
    quote->tries *= factor > 0 ? factor : 1;
    quote->seconds *= factor > 0 ? factor : 1;
    return factor > 0;
}

struct forecast forecast_along(const struct network *network, struct ids moves)
{
    struct forecast forecast = {.arrival_chance = 1};
    FOR_EACH_ID (move, moves) {
        struct quote quote = network_quote(network, network->topology->moves[move].action);
        forecast.arrival_chance *= chance_in_passage(network, move);
        forecast.steps += quote.tries;
        forecast.seconds += quote.seconds;
    }
    return forecast;
}

/* A state per node. Returns what a visit to each adds to a trip. */
static struct quote *build_chain(const struct policy *policy, struct chain *chain)
{
    const struct topology *topology = policy->network.topology;
    struct quote *visits = g_new0(struct quote, topology->node_count);
    for (uint32_t node = 0; node < topology->node_count; node++) {
        struct hop hop = policy_hop(policy, node);
        visits[node].loss = 1;
        bool is_sure = hop.move && quote_move(policy, hop.move, &visits[node]);
        chain_add_state(chain, visits[node].loss);
        if (is_sure)
            chain_add_link(chain, hop.next, 1 - visits[node].loss);
        FOR_EACH_ID (move, hop.move && !is_sure
                               ? moves_of(topology, topology->moves[hop.move].action)
                               : (struct ids){0})
            if (chance_in_passage(&policy->network, move) > 0)
                chain_add_link(chain, topology->moves[move].to,
                               chance_in_passage(&policy->network, move));
    }
    return visits;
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
    g_autofree struct quote *visits = build_chain(policy, chain);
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
        gain[node] = arrival[node] * visits[node].tries;
    chain_solve(chain, gain, steps);
    for (size_t node = 0; node < count; node++)
        gain[node] = arrival[node] * visits[node].seconds;
    chain_solve(chain, gain, seconds);
    struct forecast *forecasts = g_new(struct forecast, count);
    for (size_t node = 0; node < count; node++)
        forecasts[node] = given_arrival(arrival[node], steps[node], seconds[node]);
    return forecasts;
}

bool forecast_from(const struct policy *policy, const struct forecast *everywhere, uint32_t node,
                   struct forecast *forecast)
{
    *forecast = everywhere ? everywhere[node]
                           : (struct forecast){.arrival_chance = !isinf(policy->cost_to_go[node])};
    for (struct hop hop = {.next = node};
         !everywhere && (hop = policy_hop(policy, hop.next)).move;) {
        struct quote quote;
        if (!quote_move(policy, hop.move, &quote))
            return false;
        forecast->arrival_chance *= 1 - quote.loss;
        forecast->steps += quote.tries;
        forecast->seconds += quote.seconds;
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
    struct quote quote = network_quote(network, step->action);
    double leaving = 1 / quote.tries;
    double staying = 1 - leaving;
    struct forecast totals = {0};
    add_outcome(&totals, leaving * (1 - quote.loss) * step->chance, *forecast);
    FOR_EACH_ID (move, step->action ? moves_of(network->topology, step->action) : (struct ids){0}) {
        uint32_t end = network->topology->moves[move].to;
        /* A stray that no route relies on counts as a try to be repeated, as in the chain. */
        if (network_chance(network, move) == 0)
            staying +=
                leaving * (1 - quote.loss) * move_chance(network->prices, network->topology, move);
        if (end == step->next || network_chance(network, move) == 0)
            continue;
        if (!forecast_from(policy, everywhere, end, forecast))
            return false;
        add_outcome(&totals, leaving * chance_in_passage(network, move), *forecast);
    }
    if (staying > 0) {
        if (!forecast_from(policy, everywhere, step->node, forecast))
            return false;
        add_outcome(&totals, staying, *forecast);
    }
    *forecast = given_arrival(totals.arrival_chance, totals.steps + totals.arrival_chance,
                              totals.seconds + totals.arrival_chance * leaving * quote.seconds);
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
