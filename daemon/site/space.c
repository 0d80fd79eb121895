#include "daemon/site/space.h"

#include "proto/contract.h"

enum {
    MAX_WALLS = 1000,
    MAX_POINTS = 20000,
    MAX_CELLS_PER_FIELD = 1000,
    DEFAULT_WAYPOINTS = 500,
    DEFAULT_PLACE_CELLS = 1000,
    /* Spreading gives up if fewer than one in this many places is clear. */
    MAX_TRIES_PER_POINT = 50,
};

static void set_default(double *value, double fallback)
{
    *value = *value != 0 ? *value : fallback;
}

static double field_radius(const Enad__V1__Arena *definition)
{
    return -definition->field_scale * log(definition->field_threshold);
}

static bool check_numbers(Enad__V1__Arena *definition, GError **error)
{
    const Enad__V1__Region *bounds = definition->bounds;
    if (!check_region("bounds", bounds, error))
        return false;
    double area = (bounds->max_x - bounds->min_x) * (bounds->max_y - bounds->min_y);
    set_default(&definition->clearance, 0.1);
    set_default(&definition->goal_tolerance, 0.03);
    set_default(&definition->field_scale, 0.03 * sqrt(area));
    set_default(&definition->field_threshold, 0.1);
    if (definition->n_waypoints || !definition->waypoint_count)
        definition->waypoint_count =
            definition->n_waypoints ? (uint32_t)definition->n_waypoints : DEFAULT_WAYPOINTS;
    if (definition->n_place_cells || !definition->place_cell_count)
        definition->place_cell_count =
            definition->n_place_cells ? (uint32_t)definition->n_place_cells : DEFAULT_PLACE_CELLS;
    if (!check_range("the area of bounds", area, 1e-6, INFINITY, error) ||
        !check_range("clearance", definition->clearance, 1e-6, MAX_METRES, error) ||
        !check_range("goal_tolerance", definition->goal_tolerance, 1e-6, MAX_METRES, error) ||
        !check_range("field_scale", definition->field_scale, 1e-6, MAX_METRES, error) ||
        !check_range("field_threshold", definition->field_threshold, 1e-6, 0.999, error) ||
        !check_count("walls", definition->n_walls, MAX_WALLS, error) ||
        !check_count("waypoints", definition->waypoint_count, MAX_POINTS, error) ||
        !check_count("place_cells", definition->place_cell_count, MAX_POINTS, error))
        return false;
    double field_share = MIN(1, G_PI * pow(field_radius(definition), 2) / area);
    return check_count("place cells that are active at once",
                       (size_t)(field_share * definition->place_cell_count), MAX_CELLS_PER_FIELD,
                       error);
}

static bool build_walls(struct space *space, GError **error)
{
    const Enad__V1__Arena *definition = space->definition;
    struct obstacle *walls = POOL_ARRAY(&space->storage, struct obstacle, definition->n_walls);
    for (size_t i = 0; i < definition->n_walls; i++) {
        const Enad__V1__Wall *wall = definition->walls[i];
        if (!check_position("a wall", wall->x0, wall->y0, error) ||
            !check_position("a wall", wall->x1, wall->y1, error))
            return false;
        walls[i] = obstacle_of_wall(wall);
    }
    space->walls = (struct obstacles){walls, definition->n_walls};
    return true;
}

static bool has_room(const struct space *space, struct point point, double clearance)
{
    struct obstacle inside = obstacle_of_region(space->definition->bounds);
    bool clear = obstacle_gap(&inside, point) <= -clearance * (1 - 1e-9);
    for (size_t i = 0; i < space->walls.count && clear; i++)
        clear = obstacle_gap(&space->walls.at[i], point) >= clearance * (1 - 1e-9);
    return clear;
}

/* Steps by the inverse powers of the plastic number, which fills a square evenly at any count. */
static void spread(struct space *space, double clearance, size_t wanted, Enad__V1__Pose ***poses,
                   size_t *count)
{
    const Enad__V1__Region *bounds = space->definition->bounds;
    double width = bounds->max_x - bounds->min_x;
    double height = bounds->max_y - bounds->min_y;
    double side = MAX(width, height);
    size_t max_tries =
        (size_t)MIN(1e7, (double)wanted * MAX_TRIES_PER_POINT * side / MIN(width, height));
    *poses = POOL_ARRAY(&space->storage, Enad__V1__Pose *, wanted);
    for (size_t i = 0; *count < wanted && i < max_tries; i++) {
        struct point point = {bounds->min_x + side * fmod(0.5 + 0.7548776662466927 * (double)i, 1),
                              bounds->min_y + side * fmod(0.5 + 0.5698402909980532 * (double)i, 1)};
        if (has_room(space, point, clearance))
            (*poses)[(*count)++] = pose_new(&space->storage, point);
    }
}

static bool place_points(struct space *space, GError **error)
{
    Enad__V1__Arena *definition = space->definition;
    for (size_t i = 0; i < definition->n_waypoints; i++)
        if (!space_check_pose(space, "a waypoint", definition->waypoints[i], error))
            return false;
        else if (!has_room(space, point_of(definition->waypoints[i]), definition->clearance))
            return FAIL(error, INVALID_ARGUMENT,
                        "waypoints[%zu] is within the clearance of a wall or the bounds", i);
    for (size_t i = 0; i < definition->n_place_cells; i++)
        if (!space_check_pose(space, "a place cell", definition->place_cells[i], error))
            return false;
    if (definition->n_waypoints == 0)
        spread(space, definition->clearance, definition->waypoint_count, &definition->waypoints,
               &definition->n_waypoints);
    if (definition->n_place_cells == 0)
        spread(space, 0, definition->place_cell_count, &definition->place_cells,
               &definition->n_place_cells);
    if (definition->n_waypoints < definition->waypoint_count ||
        definition->n_place_cells < definition->place_cell_count)
        return FAIL(error, INVALID_ARGUMENT,
                    "the walls and the clearance leave too little room for the waypoints");
    point_grid_init(&space->waypoints, definition->bounds, definition->waypoints,
                    definition->n_waypoints);
    point_grid_init(&space->cells, definition->bounds, definition->place_cells,
                    definition->n_place_cells);
    return true;
}

struct space *space_new(const Enad__V1__Arena *definition, struct catalog *catalog, GError **error)
{
    struct space *space = g_atomic_rc_box_new0(struct space);
    space->definition = pool_copy(&space->storage, &definition->base);
    if (!check_numbers(space->definition, error) || !build_walls(space, error) ||
        !place_points(space, error)) {
        space_unref(space);
        return NULL;
    }
    space->nodes = POOL_ARRAY(&space->storage, uint32_t, space->waypoints.count);
    for (uint32_t i = 0; i < space->waypoints.count; i++) {
        g_autofree char *name = g_strdup_printf("arena/%u", i);
        space->nodes[i] = catalog_add_name(catalog, TABLE_NODES, name);
    }
    return space;
}

struct space *space_ref(struct space *space)
{
    return space ? g_atomic_rc_box_acquire(space) : NULL;
}

static void clear_space(void *data)
{
    struct space *space = data;
    point_grid_clear(&space->waypoints);
    point_grid_clear(&space->cells);
    pool_clear(&space->storage);
}

void space_unref(struct space *space)
{
    if (space)
        g_atomic_rc_box_release_full(space, clear_space);
}

bool space_check_pose(const struct space *space, const char *field, const Enad__V1__Pose *pose,
                      GError **error)
{
    if (!space)
        return FAIL(error, INVALID_ARGUMENT, "poses need an arena: define one first");
    const Enad__V1__Region *bounds = space->definition->bounds;
    if (pose->x >= bounds->min_x && pose->x <= bounds->max_x && pose->y >= bounds->min_y &&
        pose->y <= bounds->max_y)
        return true;
    return FAIL(error, INVALID_ARGUMENT, "%s (%g, %g) is outside the arena", field, pose->x,
                pose->y);
}

/* Moves the nearest of the neighbours from `first` on to that place. */
static struct neighbour bring_nearest_forward(GArray *found, uint32_t first)
{
    struct neighbour *all = (struct neighbour *)found->data;
    uint32_t best = first;
    for (uint32_t i = first + 1; i < found->len; i++)
        if (all[i].distance != all[best].distance ? all[i].distance < all[best].distance
                                                  : all[i].index < all[best].index)
            best = i;
    struct neighbour nearest = all[best];
    all[best] = all[first];
    return all[first] = nearest;
}

void space_find_waypoints(const struct space *space, struct obstacles obstacles, double clearance,
                          struct point point, uint32_t count, GArray *found)
{
    /* Bounds the search from a place that is walled in. */
    enum {
        MAX_NEIGHBOURS = 256
    };
    const struct point_grid *grid = &space->waypoints;
    uint32_t kept = 0;
    bool exhausted = false;
    for (int doublings = 0; kept < count && !exhausted; doublings++) {
        point_grid_find(grid, point, ldexp(grid->spacing, doublings), found);
        exhausted = found->len >= MIN(grid->count, MAX_NEIGHBOURS);
        kept = 0;
        for (uint32_t i = 0; i < MIN(found->len, MAX_NEIGHBOURS) && kept < count; i++) {
            struct neighbour next = bring_nearest_forward(found, i);
            if (line_is_clear(obstacles, clearance, point, grid->points[next.index], false))
                g_array_index(found, struct neighbour, kept++) = next;
        }
    }
    g_array_set_size(found, kept);
}

void space_activate(const struct space *space, struct point point, float *levels, GArray *scratch)
{
    point_grid_find(&space->cells, point, field_radius(space->definition), scratch);
    for (uint32_t i = 0; i < scratch->len; i++) {
        struct neighbour cell = g_array_index(scratch, struct neighbour, i);
        float level = (float)exp(-cell.distance / space->definition->field_scale);
        if (level > levels[cell.index] &&
            line_is_clear(space->walls, 0, point, space->cells.points[cell.index], false))
            levels[cell.index] = level;
    }
}
