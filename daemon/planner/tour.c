#include "daemon/planner/tour.h"

#include "daemon/planner/no_route.h"
#include "daemon/planner/reach.h"

/* `place` is a node or a station. */
static bool place_holds(const struct memory *memory, const char *place, const char *node)
{
    g_autoptr(GArray) nodes = id_array_new();
    memory_find_place(memory, place, nodes);
    id_array_make_set(nodes);
    return g_str_equal(place, node) || id_set_has(ids_of(nodes), memory_find_node(memory, node));
}

/* Leaves out the node itself, and repeats. */
static void drop_reached(const struct workspace *workspace, struct journey *journey)
{
    char **left = POOL_ZEROS(workspace->pool, char *, journey->goal_count + 1);
    size_t count = 0;
    for (size_t i = 0; i < journey->goal_count; i++)
        if (!place_holds(workspace->memory, journey->goals[i], journey->node) &&
            !g_strv_contains((const char **)left, journey->goals[i]))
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
static void keep_safe_targets(const struct guide *guide, struct journey *journey)
{
    const struct query *query = guide->query;
    g_autofree uint8_t *marks = g_new0(uint8_t, query->topology->node_count);
    g_autoptr(GPtrArray) targets = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    /* Only the last target to start a search can reach all that the earlier ones did. */
    struct ids last = {0};
    for (size_t i = 0; i < journey->goal_count; i++) {
        g_ptr_array_add(targets, id_array_new());
        memory_find_place(query->memory, journey->goals[i], targets->pdata[i]);
        if (any_marked(marks, ids_of(targets->pdata[i])))
            continue;
        last = ids_of(targets->pdata[i]);
        reach_spread(guide, (struct search){OPEN_MOVE, FORWARD, marks, true}, last, NULL);
    }
    memset(marks, 0, query->topology->node_count);
    reach_spread(guide, (struct search){OPEN_MOVE, BACKWARD, marks, true}, last, NULL);
    char **safe = POOL_ARRAY(query->pool, char *, journey->goal_count);
    size_t count = 0;
    for (size_t i = 0; i < journey->goal_count; i++)
        if (any_marked(marks, ids_of(targets->pdata[i])))
            safe[count++] = journey->goals[i];
    journey->goals = safe;
    journey->goal_count = count;
}

/* `ground` has no graph under a published rule, which heads for all targets at once. */
static bool plan_next_leg(const struct workspace *workspace, const struct guide *ground,
                          struct journey journey, struct plan *leg)
{
    if (ground->graph && journey.goal_count > 1) {
        if (!effort_spend(workspace->effort,
                          2UL * ground->query->topology->move_count * EFFORT_PER_MOVE_SEARCHED))
            return false;
        keep_safe_targets(ground, &journey);
    }
    return plan_leg(workspace, journey, leg);
}

static void add_leg(struct pool *pool, Enad__V1__PlanStepResponse *tour,
                    const Enad__V1__PlanStepResponse *leg)
{
    tour->expected_seconds += leg->expected_seconds;
    tour->expected_steps += leg->expected_steps;
    tour->arrival_chance *= leg->arrival_chance;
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

static bool plan_legs(const struct workspace *workspace, const struct guide *ground,
                      struct journey journey, struct plan *plan)
{
    Enad__V1__PlanStepRequest *request = plan->decision->request;
    if (!plan_next_leg(workspace, ground, journey, plan))
        return false;
    /* A published rule's single step says nothing about where the leg will end. */
    if (!ground->graph && !request->want_route)
        return true;
    for (const struct plan *last = plan; !plan->response->no_route;) {
        journey.node = node_name(workspace->memory, last->route.at[last->route.count - 1]);
        journey.later = true;
        drop_reached(workspace, &journey);
        if (journey.goal_count == 0)
            break;
        struct plan *leg = plan_new(workspace, request);
        if (effort_is_abandoned(workspace->effort) ||
            !plan_next_leg(workspace, ground, journey, leg))
            return false;
        add_leg(workspace->pool, plan->response, leg->response);
        last = leg;
    }
    return true;
}

bool plan_tour(const struct workspace *workspace, struct journey journey, struct plan *plan)
{
    drop_reached(workspace, &journey);
    plan->response->goals_left = journey.goals;
    plan->response->n_goals_left = journey.goal_count;
    if (journey.goal_count == 0) {
        plan_arrive(plan);
        return true;
    }
    for (size_t i = 0; i < journey.goal_count; i++)
        if (!memory_find_place(workspace->memory, journey.goals[i], NULL))
            return plan_leg(workspace,
                            (struct journey){journey.node, &journey.goals[i], .goal_count = 1},
                            plan);

    g_auto(Query) query;
    query_init(&query, workspace, plan->decision->request, journey);
    struct guide ground = {&query, .graph = query_is_guided(&query) ? graph_obtain(&query) : NULL};
    bool finished =
        (ground.graph || !query_is_guided(&query)) && plan_legs(workspace, &ground, journey, plan);
    guide_close(&ground);
    if (plan->response->no_route)
        plan_withdraw_move(plan);
    return finished;
}
