#include "daemon/planner/poses.h"

#include "daemon/planner/barriers.h"
#include "daemon/planner/no_route.h"
#include "daemon/planner/path.h"
#include "daemon/planner/reach.h"
#include "proto/contract.h"

/* How many of the nearest waypoints may stand in for a pose. */
enum {
    NEARBY_WAYPOINTS = 4
};

struct trip {
    const struct guide *ground;
    const struct space *space;
    GArray *scratch;
};

static bool has_move_in(const struct guide *ground, enum passage passage, uint32_t node)
{
    FOR_EACH_ID (move, moves_into(ground->query->topology, node))
        if (reach_can_pass(ground, passage, move))
            return true;
    return false;
}

static bool has_move_out(const struct guide *ground, enum passage passage, uint32_t node)
{
    FOR_EACH_ID (action, actions_at(ground->query->topology, node))
        FOR_EACH_ID (move, moves_of(ground->query->topology, action))
            if (reach_can_pass(ground, passage, move))
                return true;
    return false;
}

static uint32_t found_node(const struct trip *trip, uint32_t index)
{
    return canonical_node(
        trip->ground->query->topology,
        trip->space->nodes[g_array_index(trip->scratch, struct neighbour, index).index]);
}

/* The nearest waypoint in sight that can be left, or for a goal entered. Failing that the nearest
 * in sight, so that planning finds the cause; failing that NOWHERE. */
static uint32_t stand_in(const struct trip *trip, struct point point, bool is_goal)
{
    const struct query *query = trip->ground->query;
    space_find_waypoints(trip->space, query->obstacles, trip->space->definition->clearance, point,
                         NEARBY_WAYPOINTS, trip->scratch);
    for (uint32_t i = 0; i < trip->scratch->len; i++) {
        uint32_t node = found_node(trip, i);
        if (is_goal ? has_move_in(trip->ground, OPEN_MOVE, node) &&
                          path_line_is_clear(query, query->topology->positions[node], point, true)
                    : has_move_out(trip->ground, OPEN_MOVE, node) &&
                          (i == 0 || has_move_in(trip->ground, OPEN_MOVE, node)))
            return node;
    }
    return trip->scratch->len ? found_node(trip, 0) : NOWHERE;
}

/* Whether a line stays near waypoints that are open and that active episodes passed. */
static bool keeps_to_known_ground(const struct trip *trip, struct point from, struct point to,
                                  uint32_t start)
{
    const struct space *space = trip->space;
    int parts = (int)ceil(2 * point_distance(from, to) / space->waypoints.spacing);
    for (int part = 1; part < parts; part++) {
        space_find_waypoints(space, space->walls, 0, point_between(from, to, (double)part / parts),
                             1, trip->scratch);
        if (trip->scratch->len == 0 ||
            (found_node(trip, 0) != start &&
             !has_move_in(trip->ground, ACTIVE_MOVE, found_node(trip, 0))) ||
            (found_node(trip, 0) != start &&
             barriers_close_node(trip->ground->query, found_node(trip, 0))))
            return false;
    }
    return true;
}

/* From each corner, goes to the last point of the route that can be had in a straight line. */
static GArray *straighten(const struct trip *trip, const GArray *route, uint32_t start)
{
    const struct query *query = trip->ground->query;
    GArray *corners = g_array_append_vals(path_new(), route->data, 1);
    for (uint32_t at = 0, last = route->len - 1; at < last;) {
        struct point here = path_at(route, at);
        /* A robot that stands on the next point is there already. */
        uint32_t nearest =
            at + 1 + (at + 1 < last && point_distance(here, path_at(route, at + 1)) < 1e-9);
        at = last;
        while (at > nearest && !(path_line_is_clear(query, here, path_at(route, at), at == last) &&
                                 keeps_to_known_ground(trip, here, path_at(route, at), start)))
            at--;
        g_array_append_vals(corners, &g_array_index(route, struct point, at), 1);
        if (!query->request->want_route)
            break;
    }
    return corners;
}

static Enad__V1__NoRoute *find_obstruction(const struct trip *trip, uint32_t start, uint32_t goal,
                                           struct point goal_point)
{
    const struct query *query = trip->ground->query;
    if (start == NOWHERE || goal == NOWHERE)
        return no_route_new(query->pool, CAUSE(CUT_OFF),
                            start == NOWHERE ? "no waypoint is in clear sight of the pose"
                                             : "no waypoint is in clear sight of the goal pose");
    for (size_t i = 0; i < query->regions.count; i++)
        if (obstacle_gap(&query->regions.at[i], goal_point) <= 0)
            return no_route_new(query->pool, CAUSE(CUT_OFF), "the goal pose is in a closed region");
    if (!path_line_is_clear(query, query->topology->positions[goal], goal_point, true))
        return no_route_new(query->pool, CAUSE(CUT_OFF),
                            "no clear line leads from a waypoint to the goal pose");
    return NULL;
}

static bool plan_guided(const struct workspace *workspace, const struct trip *trip,
                        struct plan *plan)
{
    const struct query *query = trip->ground->query;
    struct point from = point_of(query->request->pose);
    struct point to = point_of(query->request->goal_pose);
    uint32_t start = stand_in(trip, from, false);
    uint32_t goal = stand_in(trip, to, true);
    plan->response->no_route = find_obstruction(trip, start, goal, to);
    if (plan->response->no_route)
        return true;
    char *goal_name = node_name(query->memory, goal);
    struct journey journey = {
        node_name(query->memory, start),
        memcpy(POOL_ARRAY(query->pool, char *, 1), &goal_name, sizeof(goal_name)), .goal_count = 1};
    if (!plan_leg(workspace, journey, plan))
        return false;
    if (plan->response->no_route)
        return true;
    if (start == goal) {
        plan->response->status = ENAD__V1__STATUS__STATUS_MOVE;
        plan->decision->reason = "the goal is within one waypoint's reach, so no episode is needed";
    }

    g_autoptr(GArray) route = g_array_append_vals(path_new(), &from, 1);
    g_array_append_vals(route, &query->topology->positions[start], 1);
    FOR_EACH_ID (node, plan->route)
        if (!isnan(query->topology->positions[node].x))
            g_array_append_vals(route, &query->topology->positions[node], 1);
        else
            return !FAIL(workspace->error, INVALID_ARGUMENT,
                         "the route passes '%s', which is no waypoint",
                         node_name(query->memory, node));
    g_array_append_val(route, to);
    g_autoptr(GArray) corners = straighten(trip, route, start);
    path_deliver(query, corners, plan->response);
    return true;
}

bool plan_poses(const struct workspace *workspace, struct plan *plan)
{
    const Enad__V1__PlanStepRequest *request = plan->decision->request;
    const struct space *space = workspace->memory->site.space;
    if (!space_check_pose(space, "pose", request->pose, workspace->error) ||
        !space_check_pose(space, "goal_pose", request->goal_pose, workspace->error))
        return true;
    struct point from = point_of(request->pose);
    struct point to = point_of(request->goal_pose);
    if (point_distance(from, to) <= space->definition->goal_tolerance &&
        line_is_clear(space->walls, 0, from, to, true)) {
        plan_arrive(plan);
        return true;
    }
    if (!effort_spend(workspace->effort,
                      (uint64_t)space->waypoints.count *
                          (EFFORT_PER_STATE + space->walls.count * EFFORT_PER_MOVE_SEARCHED)))
        return false;
    g_auto(Query) query;
    query_init(&query, workspace, request, (struct journey){0});
    if (!query_is_guided(&query))
        return place_rule_plan(&query, plan);
    struct guide ground = {&query, .graph = graph_obtain(&query)};
    g_autoptr(GArray) scratch = neighbours_new();
    bool finished =
        ground.graph && plan_guided(workspace, &(struct trip){&ground, space, scratch}, plan);
    guide_close(&ground);
    return finished;
}
