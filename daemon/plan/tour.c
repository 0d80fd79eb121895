#include "daemon/plan/tour.h"

#include "daemon/plan/advice.h"
#include "daemon/plan/leg.h"
#include "daemon/route/reach.h"

static bool lists_place(const struct place *places, size_t count, const char *name)
{
    for (size_t i = 0; i < count; i++)
        if (g_str_equal(places[i].name, name))
            return true;
    return false;
}

/* Leaves out the start itself, and repeats. */
static void drop_reached(struct journey *journey, struct pool *pool)
{
    struct place *left = POOL_ARRAY(pool, struct place, journey->goal_count);
    size_t count = 0;
    for (size_t i = 0; i < journey->goal_count; i++)
        if (!journey_starts_at(*journey, journey->goals[i]) &&
            !lists_place(left, count, journey->goals[i].name))
            left[count++] = journey->goals[i];
    journey->goals = left;
    journey->goal_count = count;
}

static bool any_marked(const uint8_t *marks, struct ids nodes)
{
    FOR_EACH_ID (node, nodes)
        if (marks[node])
            return true;
    return false;
}

/* Keeps the targets from which all others can be reached. If there are none, it keeps some from
 * which the tour will fail with the true cause. */
static void keep_safe_targets(const struct network *network, struct journey *journey,
                              struct pool *pool)
{
    g_autofree uint8_t *marks = g_new0(uint8_t, network->topology->node_count);
    /* Only the last target to start a search can reach all that the earlier ones did. */
    struct ids last = {0};
    for (size_t i = 0; i < journey->goal_count; i++) {
        if (any_marked(marks, journey->goals[i].nodes))
            continue;
        last = journey->goals[i].nodes;
        reach_spread(network, (struct spread){OPEN_MOVE, FORWARD, marks, true}, last, NULL);
    }
    memset(marks, 0, network->topology->node_count);
    reach_spread(network, (struct spread){OPEN_MOVE, BACKWARD, marks, true}, last, NULL);
    struct place *safe = POOL_ARRAY(pool, struct place, journey->goal_count);
    size_t count = 0;
    for (size_t i = 0; i < journey->goal_count; i++)
        if (any_marked(marks, journey->goals[i].nodes))
            safe[count++] = journey->goals[i];
    journey->goals = safe;
    journey->goal_count = count;
}

/* A published rule heads for all targets at once. */
static bool plan_next_leg(const struct query *query, const struct network *network,
                          struct journey journey, struct plan *leg)
{
    if (is_cost_rule(query->rule) && journey.goal_count > 1)
        keep_safe_targets(network, &journey, query->pool);
    return !*query->workspace->cancelled && advise(query, journey, leg);
}

static void add_leg(struct pool *pool, Enad__V1__PlanStepResponse *tour,
                    const Enad__V1__PlanStepResponse *leg)
{
    tour->expected_seconds += leg->expected_seconds;
    tour->expected_steps += leg->expected_steps;
    tour->arrival_chance *= leg->arrival_chance;
    tour->trial |= leg->trial;
    tour->no_route = leg->no_route;
    if (leg->n_route == 0)
        return;
    Enad__V1__RouteStep **route =
        POOL_ARRAY(pool, Enad__V1__RouteStep *, tour->n_route + leg->n_route);
    memcpy(route, tour->route, tour->n_route * sizeof(*route));
    memcpy(route + tour->n_route, leg->route, leg->n_route * sizeof(*route));
    tour->route = route;
    tour->n_route += leg->n_route;
}

static bool plan_legs(const struct query *query, struct journey journey, struct plan *plan)
{
    struct barriers barriers = barriers_raise(
        query->memory, &query->restrictions, journey_goal_nodes(journey, query->pool), query->pool);
    struct network network = network_within(query, &barriers);
    if (!plan_next_leg(query, &network, journey, plan))
        return false;
    /* A published rule's single step says nothing about where the leg will end. */
    if (!is_cost_rule(query->rule) && !query->request->want_route)
        return true;
    for (const struct plan *last = plan; !plan->response->no_route;) {
        journey.start = last->route.at[last->route.count - 1];
        journey.start_name = node_name(query->memory, journey.start);
        journey.is_later = true;
        drop_reached(&journey, query->pool);
        if (journey.goal_count == 0)
            break;
        struct plan *leg = plan_new(query->workspace, query->request);
        if (!plan_next_leg(query, &network, journey, leg))
            return false;
        add_leg(query->pool, plan->response, leg->response);
        trip_time_add(&plan->time, leg->time);
        last = leg;
    }
    return true;
}

bool plan_tour(const struct query *query, struct plan *plan)
{
    Enad__V1__PlanStepResponse *response = plan->response;
    struct journey journey = query->journey;
    drop_reached(&journey, query->pool);
    response->goals_left = POOL_ARRAY(query->pool, char *, journey.goal_count);
    for (size_t i = 0; i < journey.goal_count; i++)
        response->goals_left[response->n_goals_left++] = journey.goals[i].name;
    if (journey.goal_count == 0) {
        plan_arrive(plan);
        return true;
    }
    for (size_t i = 0; i < journey.goal_count; i++)
        if (journey.goals[i].nodes.count == 0)
            return advise(query,
                          (struct journey){journey.start_name, journey.start, &journey.goals[i],
                                           .goal_count = 1},
                          plan);
    bool finished = plan_legs(query, journey, plan);
    if (response->no_route)
        plan_withdraw_move(plan);
    return finished;
}
