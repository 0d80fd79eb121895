#include "daemon/site/point_grid.h"

static uint32_t lane(const struct point_grid *grid, double offset, uint32_t lanes)
{
    return (uint32_t)CLAMP(offset / grid->spacing, 0, lanes - 1);
}

void point_grid_init(struct point_grid *grid, const Enad__V1__Region *bounds,
                     Enad__V1__Pose *const *poses, size_t count)
{
    double width = bounds->max_x - bounds->min_x;
    double height = bounds->max_y - bounds->min_y;
    double spacing = MAX(sqrt(width * height / (double)count), MAX(width, height) / (double)count);
    *grid = (struct point_grid){
        .points = g_new(struct point, count),
        .count = (uint32_t)count,
        .origin = {bounds->min_x, bounds->min_y},
        .spacing = spacing,
        .columns = (uint32_t)(width / spacing) + 1,
        .rows = (uint32_t)(height / spacing) + 1,
    };
    g_autofree uint32_t *squares = g_new(uint32_t, count);
    for (size_t i = 0; i < count; i++) {
        grid->points[i] = point_of(poses[i]);
        squares[i] = lane(grid, poses[i]->y - grid->origin.y, grid->rows) * grid->columns +
                     lane(grid, poses[i]->x - grid->origin.x, grid->columns);
    }
    groups_init(&grid->squares, squares, grid->count, grid->rows * grid->columns);
}

void point_grid_clear(struct point_grid *grid)
{
    g_free(grid->points);
    groups_clear(&grid->squares);
}

void point_grid_find(const struct point_grid *grid, struct point centre, double radius,
                     GArray *found)
{
    double x = centre.x - grid->origin.x;
    double y = centre.y - grid->origin.y;
    uint32_t left = lane(grid, x - radius, grid->columns);
    uint32_t right = lane(grid, x + radius, grid->columns);
    uint32_t top = lane(grid, y + radius, grid->rows);
    g_array_set_size(found, 0);
    for (uint32_t row = lane(grid, y - radius, grid->rows); row <= top; row++) {
        const uint32_t *first = grid->squares.first + row * grid->columns;
        for (uint32_t i = first[left]; i < first[right + 1]; i++) {
            uint32_t index = grid->squares.members[i];
            struct neighbour neighbour = {index, point_distance(centre, grid->points[index])};
            if (neighbour.distance <= radius)
                g_array_append_val(found, neighbour);
        }
    }
}
