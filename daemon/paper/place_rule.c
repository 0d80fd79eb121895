#include "daemon/paper/place_rule.h"

enum {
    MAX_MOVES = 30,
    /* The best of the hundreds of waypoints in sight are logged. */
    MAX_CANDIDATES = 16,
};

static const double STRIDE = 0.5;

/* Sums S(goal)[e] Q[e,p] over the episodes, so that each waypoint's utility is one short product.
 */
const double *place_utilities(const struct paper_query *query, enum layer layer)
{
    const struct space *space = query->selection->memory->site.space;
    struct scan scan;
    scan_begin(&scan, (struct scan_filter){query->selection->memory, .every_episode = true});
    const float *goal = place_levels(query, point_of(query->rule.goal_pose));
    g_autofree double *by_cell = g_new0(double, space->cells.count);
    for (struct episode episode; scan_next(&scan, &episode);) {
        double state = selection_depth(query->selection, episode) > layer
                           ? place_state(query, episode, goal)
                           : 0;
        const struct fingerprint *fingerprint =
            state > 0 ? fingerprints_find(query->selection->memory->fingerprints,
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
static void list_candidates(const struct place_walk *walk, const double *utilities,
                            struct point here, GArray *options)
{
    const struct paper_query *query = walk->query;
    const struct space *space = query->selection->memory->site.space;
    g_autoptr(GArray) nearest = neighbours_new();
    space_find_waypoints(space, walk->free_space.obstacles, walk->free_space.clearance, here, 1,
                         nearest);
    g_array_set_size(options, 0);
    for (uint32_t i = 0; i < space->waypoints.count && nearest->len; i++) {
        uint32_t origin = g_array_index(nearest, struct neighbour, 0).index;
        struct point end = space->waypoints.points[i];
        struct option option = {space->nodes[origin],
                                0,
                                node_name(query->selection->memory, space->nodes[i]),
                                canonical_node(query->selection->memory->topology, space->nodes[i]),
                                .chance = 1,
                                .vote = utilities[i]};
        if (i != origin && option.vote > 0 &&
            path_line_is_clear(walk->free_space, here, end, false) &&
            path_line_is_clear(walk->free_space, space->waypoints.points[origin], end, false) &&
            !walk->is_closed(walk->data, option.node, option.next))
            g_array_append_val(options, option);
    }
    g_array_sort(options, compare_options);
    g_array_set_size(options, MIN(options->len, MAX_CANDIDATES));
}

bool place_step(const struct place_walk *walk, const double *utilities, GArray *corners,
                GArray *options)
{
    const struct point *positions = walk->query->selection->memory->topology->positions;
    struct point here = path_at(corners, corners->len - 1);
    list_candidates(walk, utilities, here, options);
    if (options->len == 0)
        return false;
    struct point next = point_between(here, positions[option_at(options, 0)->next], STRIDE);
    g_array_append_val(corners, next);
    return true;
}

bool place_complete_path(const struct place_walk *walk, const double *utilities, GArray *corners)
{
    struct point goal = point_of(walk->query->rule.goal_pose);
    g_autoptr(GArray) options = options_new();
    while (corners->len <= MAX_MOVES) {
        if (path_line_is_clear(walk->free_space, path_at(corners, corners->len - 1), goal, true))
            return g_array_append_val(corners, goal);
        if (!place_step(walk, utilities, corners, options))
            break;
    }
    return false;
}
