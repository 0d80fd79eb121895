#include "daemon/plan/tour.h"

#include "daemon/plan/advice.h"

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

static bool plan_legs(const struct query *query, struct journey journey, struct plan *plan)
{
    if (!advise(query, journey, plan))
        return false;
    /* A single step says nothing about where the leg will end. */
    if (!query->request->want_route)
        return true;
    for (const struct plan *last = plan; !plan->response->no_route;) {
        journey.start = last->route.at[last->route.count - 1];
        journey.start_name = node_name(query->memory, journey.start);
        journey.is_later = true;
        drop_reached(&journey, query->pool);
        if (journey.goal_count == 0)
            break;
        struct plan *leg = plan_new(query->workspace, query->request);
        if (*query->workspace->cancelled || !advise(query, journey, leg))
            return false;
        plan_add_leg(plan, leg, query->pool);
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
