#include "daemon/plan/other_routes.h"

#include "daemon/plan/advice.h"
#include "daemon/route/alternatives.h"
#include "proto/contract.h"

/* NULL if nobody waits for it. */
static Enad__V1__Alternative *describe(const struct leg *leg, struct alternative route)
{
    const struct query *query = leg->query;
    struct plan *plan = plan_new(query->workspace, query->request);
    if (!describe_route(leg, route.steps, route.steps->len, plan))
        return NULL;
    struct forecast forecast = forecast_along(&leg->policy.network, plan->moves);
    struct arrival arrival =
        arrival_of(&query->costs.knowledge, route_time(query, plan->moves, forecast.seconds));
    Enad__V1__Alternative *alternative = NEW_MESSAGE(query->pool, Alternative, alternative);
    alternative->route = plan->response->route;
    alternative->n_route = route.steps->len;
    alternative->expected_seconds = forecast.seconds;
    alternative->median_seconds = arrival.median;
    alternative->p90_seconds = arrival.p90;
    alternative->expected_steps = forecast.steps;
    alternative->arrival_chance = forecast.arrival_chance;
    alternative->overlap = route.overlap;
    return alternative;
}

bool add_other_routes(const struct query *query, struct journey journey, struct plan *plan)
{
    Enad__V1__PlanStepResponse *response = plan->response;
    if (!query->request->max_alternatives || response->status != ENAD__V1__STATUS__STATUS_MOVE)
        return true;
    struct query delayed = *query;
    delayed.delays = plan->delays;
    struct leg leg;
    if (!leg_open(&leg, &delayed, journey))
        return false;
    struct alternatives_task task = {&leg.policy.network, journey.start,
                                     leg.goals,           find_available(query, journey),
                                     plan->moves,         query->pool};
    struct alternative found[MAX_ALTERNATIVES];
    response->n_alternatives = alternatives_find(&task, query->request->max_alternatives, found);
    response->alternatives = POOL_ARRAY(query->pool, Enad__V1__Alternative *, MAX_ALTERNATIVES);
    bool finished = true;
    for (size_t i = 0; i < response->n_alternatives; i++) {
        finished = finished && (response->alternatives[i] = describe(&leg, found[i]));
        g_array_unref(found[i].steps);
    }
    return finished;
}
