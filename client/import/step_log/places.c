#include "client/import/step_log/places.h"

#include <math.h>

#include "client/maps/site.h"

#define DEFAULT_RADIUS 0.5
/* As a share of the radius or the cell size. */
#define DEFAULT_HYSTERESIS 0.25

struct Places {
    bool is_grid;
    /* The cell size or the radius, and so the side of the index's squares. */
    double size;
    double hysteresis;
    GPtrArray *all;
    /* Cells by name, or the first node of each square. */
    GHashTable *index;
    GHashTable *edges;
    GHashTable *floors;
};

static void place_free(void *place)
{
    g_free(((Place *)place)->name);
    g_free(place);
}

static Place *add_place(Places *places, const char *name, Position centre)
{
    Place *place = g_new(Place, 1);
    *place = (Place){g_strdup(name), centre, NULL};
    g_ptr_array_add(places->all, place);
    return place;
}

static int64_t square_of(const Places *places, double metres)
{
    return (int64_t)floor(metres / places->size);
}

/* Squares that share a key only cost a few more distances. */
static void *square_key(int64_t column, int64_t row)
{
    return GSIZE_TO_POINTER((uint64_t)column * 1000003 + (uint64_t)row);
}

static void index_map(Places *places, const Enad__V1__SiteMap *map)
{
    for (size_t i = 0; i < map->n_nodes; i++) {
        const Enad__V1__MapNode *node = map->nodes[i];
        if (!node->position)
            continue;
        Position at = {node->position->x, node->position->y, node->floor};
        Place *place = add_place(places, node->name, at);
        void *square = square_key(square_of(places, at.x), square_of(places, at.y));
        place->next = g_hash_table_lookup(places->index, square);
        g_hash_table_insert(places->index, square, place);
        g_hash_table_add(places->floors, node->floor);
    }
    for (size_t i = 0; i < map->n_edges; i++)
        g_hash_table_add(places->edges, pair_key(map->edges[i]->from_node, map->edges[i]->to_node));
}

Places *places_new(const Log *log, GError **error)
{
    const PoseOptions *options = &log->options->poses;
    bool is_grid = options->cell_size > 0;
    double radius = options->radius > 0 ? options->radius : DEFAULT_RADIUS;
    double size = is_grid ? options->cell_size : radius;
    g_autoptr(Places) places = g_new(Places, 1);
    *places = (Places){
        .is_grid = is_grid,
        .size = size,
        .hysteresis = options->has_hysteresis ? options->hysteresis : size * DEFAULT_HYSTERESIS,
        .all = g_ptr_array_new_with_free_func(place_free),
        .index = is_grid ? g_hash_table_new(g_str_hash, g_str_equal) : g_hash_table_new(NULL, NULL),
        .edges = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .floors = g_hash_table_new(g_str_hash, g_str_equal),
    };
    if (!is_grid && log->map)
        index_map(places, log->map);
    if (is_grid && log->map)
        (void)FAIL(error, INVALID_ARGUMENT,
                   "the site has a map, so moves between cells would never be advised: leave out "
                   "--cell-size to snap to its nodes");
    else if (!is_grid && places->all->len == 0)
        (void)FAIL(error, INVALID_ARGUMENT,
                   "poses need places: load a map whose nodes have positions, or give --cell-size "
                   "METRES, or --trajectories for an arena");
    else
        return g_steal_pointer(&places);
    return NULL;
}

void places_free(Places *places)
{
    g_hash_table_unref(places->index);
    g_hash_table_unref(places->edges);
    g_hash_table_unref(places->floors);
    g_ptr_array_unref(places->all);
    g_free(places);
}

bool places_settle_floor(const Places *places, Position *position, GError **error)
{
    if (places->is_grid || g_hash_table_contains(places->floors, position->floor))
        return true;
    if (!*position->floor && g_hash_table_size(places->floors) == 1) {
        position->floor = ((const Place *)places->all->pdata[0])->centre.floor;
        return true;
    }
    g_autofree char **names = (char **)g_hash_table_get_keys_as_array(places->floors, NULL);
    g_autofree char *known = g_strjoinv("', '", names);
    if (!*position->floor)
        return FAIL(error, INVALID_ARGUMENT, "the map has the floors '%s': give the --floor",
                    known);
    return FAIL(error, INVALID_ARGUMENT, "the map has no floor '%s', only '%s'", position->floor,
                known);
}

/* Cells are square, so their distance is taken along the axes. */
static double distance(const Places *places, const Place *place, Position position)
{
    if (!place || !g_str_equal(place->centre.floor, position.floor))
        return INFINITY;
    double dx = fabs(place->centre.x - position.x);
    double dy = fabs(place->centre.y - position.y);
    return places->is_grid ? MAX(dx, dy) : hypot(dx, dy);
}

static const Place *find_cell(Places *places, Position position, const Place *current)
{
    if (distance(places, current, position) < places->size / 2 + places->hysteresis)
        return current;
    int64_t column = square_of(places, position.x);
    int64_t row = square_of(places, position.y);
    g_autofree char *name =
        g_strdup_printf("cell/%s%s%g/%" G_GINT64_FORMAT "/%" G_GINT64_FORMAT, position.floor,
                        *position.floor ? "/" : "", places->size, column, row);
    Place *cell = g_hash_table_lookup(places->index, name);
    if (cell)
        return cell;
    cell = add_place(places, name,
                     (Position){((double)column + 0.5) * places->size,
                                ((double)row + 0.5) * places->size, position.floor});
    g_hash_table_insert(places->index, cell->name, cell);
    return cell;
}

static const Place *find_node(const Places *places, Position position, const Place *current)
{
    const Place *nearest = NULL;
    double least = places->size;
    for (int square = 0; square < 9; square++) {
        void *key = square_key(square_of(places, position.x) + square % 3 - 1,
                               square_of(places, position.y) + square / 3 - 1);
        for (const Place *node = g_hash_table_lookup(places->index, key); node; node = node->next) {
            double metres = distance(places, node, position);
            if (metres <= least) {
                nearest = node;
                least = metres;
            }
        }
    }
    return distance(places, current, position) <= least + places->hysteresis ? current : nearest;
}

const Place *places_find(Places *places, Position position, const Place *current)
{
    return places->is_grid ? find_cell(places, position, current)
                           : find_node(places, position, current);
}

bool places_adjoin(const Places *places, const Place *from, const Place *to)
{
    if (places->is_grid)
        return distance(places, from, to->centre) < 1.5 * places->size;
    g_autofree char *key = pair_key(from->name, to->name);
    return g_hash_table_contains(places->edges, key);
}
