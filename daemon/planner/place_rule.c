/* The paper's rule in continuous space: u(z) = S(z) . S(goal), over the waypoints z in sight. */
#include "daemon/planner/evidence.h"
#include "daemon/planner/no_route.h"
#include "daemon/planner/option.h"
#include "daemon/planner/path.h"
#include "daemon/planner/poses.h"
#include "daemon/planner/rationale.h"

enum {
    MAX_MOVES = 30,
    /* The best of the hundreds of waypoints in sight are logged. */
    MAX_CANDIDATES = 16,
};

static const double STRIDE = 0.5;

/* Sums S(goal)[e] Q[e,p] over the episodes, so that each waypoint's utility is one short product.
 */
static double *find_utilities(const struct query *query, enum layer layer)
{
    const struct space *space = query->memory->site.space;
    struct scan scan;
    if (!query_scan(query, &scan, (struct scan_filter){.every_episode = true}))
        return NULL;
    const float *goal = place_levels(query, point_of(query->request->goal_pose));
    g_autofree double *by_cell = g_new0(double, space->cells.count);
    for (struct episode episode; scan_next(&scan, &episode);) {
        double state = selection_depth(&query->selection, episode) > layer
                           ? place_state(query, episode, goal)
                           : 0;
        const struct fingerprint *fingerprint =
            state > 0 ? fingerprints_find(query->memory->fingerprints,
                                          episode_get(episode, COLUMN_SEQUENCE))
                      : NULL;
        for (uint32_t i = 0; fingerprint && i < fingerprint->count; i++)
            by_cell[fingerprint->activities[i].cell] += state * fingerprint->activities[i].level;
    }
    double *utilities = POOL_ZEROS(query->pool, double, space->waypoints.count);
    g_autofree float *levels = g_new0(float, space->cells.count);
    g_autoptr(GArray) cells = neighbours_new();
    for (uint32_t waypoint = 0; waypoint < space->waypoints.count; waypoint++) {
        space_activate(space, space->waypoints.points[waypoint], levels, cells);
        for (uint32_t i = 0; i < cells->len; i++) {
            uint32_t cell = g_array_index(cells, struct neighbour, i).index;
            utilities[waypoint] += by_cell[cell] * levels[cell];
            levels[cell] = 0;
        }
    }
    return utilities;
}

static int compare_options(const void *a, const void *b)
{
    return option_beats(a, b, NULL) ? -1 : 1;
}

/* Lists the best waypoints with a utility that are in sight, the winner first. */
static void list_candidates(const struct query *query, const double *utilities, struct point here,
                            GArray *options)
{
    const struct space *space = query->memory->site.space;
    g_autoptr(GArray) nearest = neighbours_new();
    space_find_waypoints(space, query->obstacles, space->definition->clearance, here, 1, nearest);
    g_array_set_size(options, 0);
    for (uint32_t i = 0; i < space->waypoints.count && nearest->len; i++) {
        uint32_t origin = g_array_index(nearest, struct neighbour, 0).index;
        struct point end = space->waypoints.points[i];
        struct option option = {space->nodes[origin],
                                0,
                                node_name(query->memory, space->nodes[i]),
                                canonical_node(query->topology, space->nodes[i]),
                                .chance = 1,
                                .vote = utilities[i]};
        if (i != origin && option.vote > 0 && path_line_is_clear(query, here, end, false) &&
            path_line_is_clear(query, space->waypoints.points[origin], end, false) &&
            !barriers_close_untried(query, option.node, option.next))
            g_array_append_val(options, option);
    }
    g_array_sort(options, compare_options);
    g_array_set_size(options, MIN(options->len, MAX_CANDIDATES));
}

static bool cite(const struct query *query, const GArray *options, enum layer layer,
                 struct plan *plan)
{
    const struct option *winner = option_at(options, 0);
    struct claim claim = claim_new(query, 0, winner->next, layer);
    struct evidence evidence;
    if (!evidence_gather(query, &claim, plan_max_episode_ids(query->request), &evidence))
        return false;
    plan_rest_on(plan, query, &claim);
    describe_choice(&(struct guide){.query = query}, options, winner, plan->decision);
    Enad__V1__PlanStepResponse *response = plan->response;
    response->action = response->next_node = winner->name;
    response->utility = evidence.utility;
    response->episode_count = evidence.count;
    response->episode_ids = evidence_ids(&evidence, query->pool);
    response->n_episode_ids = evidence.term_count;
    response->prefer_fell_back = layer + 1 < selection_layer_count(&query->selection);
    return true;
}

/* Takes the moves after the first. Returns whether they arrive. */
static bool complete_path(const struct query *query, const double *utilities, GArray *corners)
{
    struct point goal = point_of(query->request->goal_pose);
    g_autoptr(GArray) options = options_new();
    while (corners->len <= MAX_MOVES) {
        struct point here = path_at(corners, corners->len - 1);
        if (path_line_is_clear(query, here, goal, true))
            return g_array_append_val(corners, goal);
        list_candidates(query, utilities, here, options);
        if (options->len == 0)
            break;
        struct point next =
            point_between(here, query->topology->positions[option_at(options, 0)->next], STRIDE);
        g_array_append_val(corners, next);
    }
    return false;
}

static bool follow_vote(const struct query *query, GArray *corners, struct plan *plan)
{
    g_autoptr(GArray) options = options_new();
    const double *utilities = NULL;
    uint32_t layer = selection_layer_count(&query->selection);
    do {
        utilities = find_utilities(query, --layer);
        if (!utilities)
            return false;
        list_candidates(query, utilities, path_at(corners, 0), options);
    } while (options->len == 0 && layer > 0);
    if (options->len == 0) {
        plan->response->no_route =
            no_route_new(query->pool, CAUSE(NO_EVIDENCE),
                         "no active episode links a waypoint in sight to the goal");
        return true;
    }
    struct point next = point_between(
        path_at(corners, 0), query->topology->positions[option_at(options, 0)->next], STRIDE);
    g_array_append_val(corners, next);
    if (query->request->want_route && !complete_path(query, utilities, corners))
        plan->response->no_route =
            no_route_new(query->pool, CAUSE(ROUTE_FAILED),
                         pool_printf(query->pool, "the published rule did not arrive in %u moves",
                                     corners->len - 1));
    return cite(query, options, layer, plan);
}

bool place_rule_plan(const struct query *query, struct plan *plan)
{
    struct point ends[] = {point_of(query->request->pose), point_of(query->request->goal_pose)};
    bool in_sight = path_line_is_clear(query, ends[0], ends[1], true);
    g_autoptr(GArray) corners = g_array_append_vals(path_new(), ends, in_sight ? 2 : 1);
    if (in_sight)
        plan->decision->reason = "the goal is in sight, so no episode is needed";
    else if (!follow_vote(query, corners, plan))
        return false;
    if (corners->len > 1)
        path_deliver(query, corners, plan->response);
    plan->response->status = ENAD__V1__STATUS__STATUS_MOVE;
    if (plan->response->no_route)
        plan_withdraw_move(plan);
    return true;
}
