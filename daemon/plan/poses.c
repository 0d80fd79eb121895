#include "daemon/plan/poses.h"

#include "daemon/paper/place_rule.h"
#include "daemon/plan/advice.h"
#include "daemon/plan/leg.h"
#include "daemon/plan/rationale.h"
#include "daemon/route/reach.h"
#include "proto/contract.h"

/* How many of the nearest waypoints may stand in for a pose. */
enum {
    NEARBY_WAYPOINTS = 4
};

struct trip {
    const struct query *query;
    const struct barriers *barriers;
    struct network network;
    const struct space *space;
    struct free_space free_space;
    GArray *scratch;
};

static bool has_move_in(const struct network *network, enum move_kind kind, uint32_t node)
{
    FOR_EACH_ID (move, moves_into(network->topology, node))
        if (reach_can_pass(network, kind, move))
            return true;
    return false;
}

static bool has_move_out(const struct network *network, enum move_kind kind, uint32_t node)
{
    FOR_EACH_ID (action, actions_at(network->topology, node))
        FOR_EACH_ID (move, moves_of(network->topology, action))
            if (reach_can_pass(network, kind, move))
                return true;
    return false;
}

static uint32_t found_node(const struct trip *trip, uint32_t index)
{
    return canonical_node(
        trip->query->memory->topology,
        trip->space->nodes[g_array_index(trip->scratch, struct neighbour, index).index]);
}

/* The nearest waypoint in sight that can be left, or for a goal entered. Failing that the nearest
 * in sight, so that planning finds the cause; failing that NOWHERE. */
static uint32_t stand_in(const struct trip *trip, struct point point, bool is_goal)
{
    const struct query *query = trip->query;
    space_find_waypoints(trip->space, trip->barriers->obstacles, trip->space->definition->clearance,
                         point, NEARBY_WAYPOINTS, trip->scratch);
    for (uint32_t i = 0; i < trip->scratch->len; i++) {
        uint32_t node = found_node(trip, i);
        if (is_goal ? has_move_in(&trip->network, OPEN_MOVE, node) &&
                          path_line_is_clear(trip->free_space,
                                             query->memory->topology->positions[node], point, true)
                    : has_move_out(&trip->network, OPEN_MOVE, node) &&
                          (i == 0 || has_move_in(&trip->network, OPEN_MOVE, node)))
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
             !has_move_in(&trip->network, ACTIVE_MOVE, found_node(trip, 0))) ||
            (found_node(trip, 0) != start &&
             barriers_close_node(trip->barriers, found_node(trip, 0))))
            return false;
    }
    return true;
}

/* From each corner, goes to the last point of the route that can be had in a straight line. */
static GArray *straighten(const struct trip *trip, const GArray *route, uint32_t start)
{
    const struct query *query = trip->query;
    GArray *corners = g_array_append_vals(path_new(), route->data, 1);
    for (uint32_t at = 0, last = route->len - 1; at < last;) {
        struct point here = path_at(route, at);
        /* A robot that stands on the next point is there already. */
        uint32_t nearest =
            at + 1 + (at + 1 < last && point_distance(here, path_at(route, at + 1)) < 1e-9);
        at = last;
        while (at > nearest &&
               !(path_line_is_clear(trip->free_space, here, path_at(route, at), at == last) &&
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
    const struct query *query = trip->query;
    if (start == NOWHERE || goal == NOWHERE)
        return no_route_new(query->pool, CAUSE(CUT_OFF),
                            start == NOWHERE ? "no waypoint is in clear sight of the pose"
                                             : "no waypoint is in clear sight of the goal pose");
    for (size_t i = 0; i < trip->barriers->regions.count; i++)
        if (obstacle_gap(&trip->barriers->regions.at[i], goal_point) <= 0)
            return no_route_new(query->pool, CAUSE(CUT_OFF), "the goal pose is in a closed region");
    if (!path_line_is_clear(trip->free_space, query->memory->topology->positions[goal], goal_point,
                            true))
        return no_route_new(query->pool, CAUSE(CUT_OFF),
                            "no clear line leads from a waypoint to the goal pose");
    return NULL;
}

/* Sets the reply's next pose and, if the request wants the route, its path. */
static void deliver_path(const struct trip *trip, const GArray *corners,
                         Enad__V1__PlanStepResponse *response)
{
    struct pool *pool = trip->query->pool;
    response->next_pose = pose_new(pool, path_at(corners, 1));
    if (!trip->query->request->want_route)
        return;
    g_autoptr(GArray) path = path_smooth(trip->free_space, corners);
    response->path = POOL_ARRAY(pool, Enad__V1__Pose *, path->len);
    for (; response->n_path < path->len; response->n_path++)
        response->path[response->n_path] =
            pose_new(pool, path_at(path, (uint32_t)response->n_path));
}

static bool apply_cost_rule(const struct trip *trip, struct plan *plan)
{
    const struct query *query = trip->query;
    struct point from = point_of(query->request->pose);
    struct point to = point_of(query->request->goal_pose);
    uint32_t start = stand_in(trip, from, false);
    uint32_t goal = stand_in(trip, to, true);
    plan->response->no_route = find_obstruction(trip, start, goal, to);
    if (plan->response->no_route)
        return true;
    struct place target = place_of_node(query, goal);
    char *start_name = node_name(query->memory, start);
    /* A waypoint that no episode passed is unknown. */
    target.nodes.count = query->memory->topology->known_nodes[goal];
    if (!advise(query,
                (struct journey){start_name, memory_find_node(query->memory, start_name), &target,
                                 .goal_count = 1},
                plan))
        return false;
    if (plan->response->no_route)
        return true;
    if (start == goal) {
        plan->response->status = ENAD__V1__STATUS__STATUS_MOVE;
        plan->decision->reason = "the goal is within one waypoint's reach, so no episode is needed";
    }

    g_autoptr(GArray) route = g_array_append_vals(path_new(), &from, 1);
    g_array_append_vals(route, &query->memory->topology->positions[start], 1);
    FOR_EACH_ID (node, plan->route)
        if (!isnan(query->memory->topology->positions[node].x))
            g_array_append_vals(route, &query->memory->topology->positions[node], 1);
        else
            return FAIL(query->workspace->error, INVALID_ARGUMENT,
                        "the route passes '%s', which is no waypoint",
                        node_name(query->memory, node));
    g_array_append_val(route, to);
    g_autoptr(GArray) corners = straighten(trip, route, start);
    deliver_path(trip, corners, plan->response);
    return true;
}

static bool closes_move(const void *barriers, uint32_t from, uint32_t to)
{
    return barriers_close_untried(barriers, from, to);
}

static void cite_waypoint(const struct trip *trip, const struct paper_query *paper,
                          const GArray *options, enum layer layer, struct plan *plan)
{
    const struct query *query = trip->query;
    const struct option *winner = option_at(options, 0);
    struct subject subject = subject_new(paper, 0, winner->next, layer);
    struct evidence evidence =
        paper_evidence(paper, &subject, plan_max_episode_ids(query->request));
    plan_rest_on(plan, &subject, paper->marks->goal_moves, paper->marks->blocked_moves);
    describe_vote(query, trip->barriers, options, winner, plan->decision);
    Enad__V1__PlanStepResponse *response = plan->response;
    response->action = response->next_node = winner->name;
    response->utility = evidence.utility;
    response->episode_count = evidence.count;
    response->episode_ids = evidence_ids(&evidence, query->pool);
    response->n_episode_ids = evidence.term_count;
    response->prefer_fell_back = layer + 1 < selection_layer_count(&query->selection);
}

static void follow_place_cells(const struct trip *trip, GArray *corners, struct plan *plan)
{
    const struct query *query = trip->query;
    struct marks marks = marks_new(query->memory->topology, (struct ids){0},
                                   trip->barriers->blocked_moves, query->pool);
    struct paper_query paper = {paper_rule_of(query->request, query->rule), &query->selection,
                                &marks, query->pool,
                                .last_sequence = query->memory->version.imprints};
    struct place_walk walk = {&paper, trip->free_space, closes_move, trip->barriers};
    g_autoptr(GArray) options = options_new();
    for (uint32_t layer = selection_layer_count(&query->selection); layer-- > 0;) {
        const double *utilities = place_utilities(&paper, layer);
        if (!place_step(&walk, utilities, corners, options))
            continue;
        if (query->request->want_route && !place_complete_path(&walk, utilities, corners))
            plan->response->no_route = no_route_new(
                query->pool, CAUSE(ROUTE_FAILED),
                pool_printf(query->pool, "the published rule did not arrive in %u moves",
                            corners->len - 1));
        cite_waypoint(trip, &paper, options, layer, plan);
        return;
    }
    plan->response->no_route = no_route_new(
        query->pool, CAUSE(NO_EVIDENCE), "no active episode links a waypoint in sight to the goal");
}

static void apply_paper_rule(const struct trip *trip, struct plan *plan)
{
    const Enad__V1__PlanStepRequest *request = trip->query->request;
    struct point ends[] = {point_of(request->pose), point_of(request->goal_pose)};
    bool in_sight = path_line_is_clear(trip->free_space, ends[0], ends[1], true);
    g_autoptr(GArray) corners = g_array_append_vals(path_new(), ends, in_sight ? 2 : 1);
    if (in_sight)
        plan->decision->reason = "the goal is in sight, so no episode is needed";
    else
        follow_place_cells(trip, corners, plan);
    if (corners->len > 1)
        deliver_path(trip, corners, plan->response);
    plan->response->status = ENAD__V1__STATUS__STATUS_MOVE;
    if (plan->response->no_route)
        plan_withdraw_move(plan);
}

bool plan_poses(const struct query *query, struct plan *plan)
{
    const Enad__V1__PlanStepRequest *request = query->request;
    const struct space *space = query->memory->site.space;
    if (!space_check_pose(space, "pose", request->pose, query->workspace->error) ||
        !space_check_pose(space, "goal_pose", request->goal_pose, query->workspace->error))
        return false;
    struct point from = point_of(request->pose);
    struct point to = point_of(request->goal_pose);
    if (point_distance(from, to) <= space->definition->goal_tolerance &&
        line_is_clear(space->walls, 0, from, to, true)) {
        plan_arrive(plan);
        return true;
    }
    struct barriers barriers =
        barriers_raise(query->memory, &query->restrictions, (struct ids){0}, query->pool);
    g_autoptr(GArray) scratch = neighbours_new();
    struct trip trip = {query,
                        &barriers,
                        network_within(query, &barriers),
                        space,
                        {barriers.obstacles, space->definition->clearance},
                        scratch};
    if (is_cost_rule(query->rule))
        return apply_cost_rule(&trip, plan);
    apply_paper_rule(&trip, plan);
    return true;
}
