#include "daemon/plan/trips/keeping.h"

/* Another route is clearly better by this share of the part in which it differs, or by the
 * second if it leads back to where the robot has been. */
static const double CLEARLY_BETTER = 0.1;
static const double WORTH_TURNING_BACK = 0.35;
/* In typical steps: what an action costs more once it has led in two circles, which stays below the
 * price of a dead end; and what a robot that has circled twice will pay to keep its route. */
static const double TWO_CIRCLES_STEPS = 400;
static const double STUBBORN_STEPS = 200;
/* A robot is stuck once a step has taken this many times as long as expected, and a minute more. */
static const double STUCK_FACTOR = 3;
static const double STUCK_SECONDS = 60;

enum {
    MAX_FAILED_ACTIONS = 16
};

struct ids keeping_find_route(const struct trip *trip, uint32_t move, const struct leg *leg)
{
    const struct network *network = &leg->policy.network;
    const struct topology *topology = network->topology;
    uint32_t *moves = POOL_ARRAY(leg->query->pool, uint32_t, trip->steps->len);
    uint32_t node = move ? topology->moves[move].to : leg->journey.start;
    uint32_t first = move != 0;
    for (uint32_t i = 0; first + i < trip->steps->len && leg->policy.cost_to_go[node] > 0; i++) {
        moves[i] = trip_step_move(topology, trip_step_at(trip, first + i));
        if (move_origin(topology, moves[i]) != node ||
            !network_can_use(network, topology->moves[moves[i]].action) ||
            network_chance(network, moves[i]) == 0)
            break;
        node = topology->moves[moves[i]].to;
        if (leg->policy.cost_to_go[node] == 0)
            return (struct ids){moves, i + 1};
    }
    return (struct ids){0};
}

double keeping_excess(const struct policy *policy, struct ids moves)
{
    const struct network *network = &policy->network;
    double excess = 0;
    FOR_EACH_ID (move, moves) {
        uint32_t action = network->topology->moves[move].action;
        uint32_t node = move_origin(network->topology, move);
        struct node_vote vote = network_vote(network, node);
        double cost = cost_through(network_passage(network, policy->cost_to_go, action,
                                                   network_price(network, &vote, action)));
        excess += MAX(cost - policy->cost_to_go[node], 0);
    }
    return excess;
}

/* How many steps at their ends the two have in common. */
static uint32_t count_shared(struct ids route, const GArray *steps)
{
    uint32_t shared = 0;
    while (shared < MIN(route.count, steps->len) &&
           route.at[route.count - 1 - shared] == option_at(steps, steps->len - 1 - shared)->move)
        shared++;
    return shared;
}

static bool leads_back(const struct trip *trip, const struct topology *topology,
                       const GArray *steps)
{
    uint32_t next = option_at(steps, 0)->next;
    FOR_EACH_ELEMENT (const struct visit, visit, trip->visits)
        if (canonical_node(topology, visit->node) == next)
            return true;
    return false;
}

/* It keeps asking from one node, so what it was advised there may be impossible. */
static bool is_stuck(const struct trip *trip, const struct query *query)
{
    const struct topology *topology = query->memory->topology;
    const struct visit *last = trip_last_visit(trip);
    uint32_t action = topology->moves[present_move(topology, last->move)].action;
    return seconds_from(trip->entered_us, trip->asked_us) >
           STUCK_FACTOR * query_quote(query, action).seconds + STUCK_SECONDS;
}

double keeping_margin(const struct trip *trip, const struct query *query, double cost,
                      bool turns_back)
{
    if (is_stuck(trip, query))
        return CLEARLY_BETTER * cost;
    double typical_step = query->costs.prices->conditions.departure.scale.typical_step;
    return (turns_back ? WORTH_TURNING_BACK : CLEARLY_BETTER) * cost +
           (trip->has_circled_twice ? STUBBORN_STEPS * typical_step : 0);
}

const struct option *keeping_choose(struct trip *trip, const struct leg *leg, struct ids route,
                                    GArray *options, GArray *steps)
{
    const struct policy *policy = &leg->policy;
    uint32_t shared = count_shared(route, steps);
    struct option step = option_of_move(&policy->network, route.at[0]);
    struct option *first = option_at(options, 0);
    while (first->action != step.action)
        first++;
    if (shared == route.count || (first->exclusion && first->exclusion != EXCLUDED_BY_COST)) {
        trip->trial_price = 0;
        return NULL;
    }
    double cheapest = option_at(steps, 0)->cost;
    const struct topology *topology = policy->network.topology;
    double rest =
        shared ? policy->cost_to_go[move_origin(topology, route.at[route.count - shared])] : 0;
    if (leg->query->request->no_trial || is_stuck(trip, leg->query))
        trip->trial_price = 0;
    double margin = trip->trial_price + keeping_margin(trip, leg->query, cheapest - rest,
                                                       leads_back(trip, topology, steps));
    double cost = first->cost + keeping_excess(policy, (struct ids){route.at + 1, route.count - 1});
    bool is_kept = cost <= cheapest + margin;
    trip->trial_price = is_kept ? MIN(trip->trial_price, cost - cheapest) : 0;
    if (!is_kept)
        return NULL;
    first->next = step.next;
    first->move = step.move;
    first->chance = step.chance;
    first->cost = cost;
    first->exclusion = NOT_EXCLUDED;
    g_array_set_size(steps, route.count);
    for (uint32_t i = 0; i < route.count; i++)
        *option_at(steps, i) = i ? option_of_move(&policy->network, route.at[i]) : *first;
    return first;
}

static void name_failure(const struct query *query, uint32_t action,
                         Enad__V1__PlanStepResponse *response)
{
    if (response->n_failed_actions == 0)
        response->failed_actions = POOL_ARRAY(query->pool, Enad__V1__Action *, MAX_FAILED_ACTIONS);
    Enad__V1__Action *named = NEW_MESSAGE(query->pool, Action, action);
    named->node = node_name(query->memory, query->memory->topology->actions[action].node);
    named->name = action_name(query->memory, action);
    response->failed_actions[response->n_failed_actions++] = named;
}

void keeping_price_circles(const struct trip *trip, const struct query *query, GArray *delays,
                           Enad__V1__PlanStepResponse *response)
{
    const struct topology *topology = query->memory->topology;
    double typical_step = query->costs.prices->conditions.departure.scale.typical_step;
    FOR_EACH_ELEMENT (const struct visit, visit, trip->visits) {
        uint32_t action =
            visit->lap_price > 0 ? topology->moves[present_move(topology, visit->move)].action : 0;
        if (!action || !(query->costs.prices->traits[action] & TRAIT_TAKEN))
            continue;
        uint32_t earlier = 0;
        FOR_EACH_ELEMENT (const struct delay, delay, delays)
            earlier += delay->action == action;
        struct delay delay = {action, DELAY_CIRCLE,
                              visit->lap_price + (earlier == 1) * TWO_CIRCLES_STEPS * typical_step};
        g_array_append_val(delays, delay);
        if (!earlier && response->n_failed_actions < MAX_FAILED_ACTIONS)
            name_failure(query, action, response);
    }
}
