#include "daemon/site/site_map.h"

#include "daemon/base/hash.h"
#include "daemon/site/geometry.h"
#include "proto/contract.h"

enum {
    MAX_MAP_NODES = 200000,
    MAX_MAP_EDGES = 500000,
    MAX_PERMITS = 256,
};

/* In metres. Every step must cost something. */
static const double MIN_LENGTH = 1e-3;

struct builder {
    struct site_map *map;
    struct catalog *catalog;
    /* From a name to its place in the definition's nodes. */
    GHashTable *nodes;
    /* The actions that edges have so far. */
    GHashTable *actions;
};

static bool check_permits(Enad__V1__Permit **permits, size_t count, GError **error)
{
    bool valid = check_count("permits", count, MAX_PERMITS, error);
    for (size_t i = 0; i < count && valid; i++)
        valid = check_text("vehicle_type", permits[i]->vehicle_type, MAX_NAME_BYTES, error) &&
                check_names("load_sets", permits[i]->load_sets, permits[i]->n_load_sets,
                            MAX_PERMITS, error);
    return valid;
}

static bool add_node(struct builder *builder, uint32_t index, GError **error)
{
    Enad__V1__MapNode **place = &builder->map->definition->nodes[index];
    const Enad__V1__MapNode *node = *place;
    if (!check_name("name", node->name, error) ||
        !check_text("floor", node->floor, MAX_NAME_BYTES, error) ||
        !check_text("map_id", node->map_id, MAX_NAME_BYTES, error) ||
        (node->position &&
         !check_position("position", node->position->x, node->position->y, error)) ||
        !check_permits(node->permits, node->n_permits, error))
        return false;
    if (!g_hash_table_insert(builder->nodes, node->name, place))
        return FAIL(error, INVALID_ARGUMENT, "there are two nodes called '%s'", node->name);
    builder->map->nodes[index] = catalog_add_name(builder->catalog, TABLE_NODES, node->name);
    if (node->n_permits)
        id_array_add(builder->map->restricted_nodes, index);
    return true;
}

/* Returns NULL and an error if the map has no such node. */
static const Enad__V1__MapNode *find_node(const struct builder *builder, const char *name,
                                          uint32_t *id, GError **error)
{
    if (!check_name("the name of a node", name, error))
        return NULL;
    Enad__V1__MapNode **place = g_hash_table_lookup(builder->nodes, name);
    if (!place) {
        (void)FAIL(error, INVALID_ARGUMENT, "'%s' is not among the map's nodes", name);
        return NULL;
    }
    *id = builder->map->nodes[place - builder->map->definition->nodes];
    return *place;
}

static bool add_edge(struct builder *builder, uint32_t index, GError **error)
{
    const Enad__V1__MapEdge *edge = builder->map->definition->edges[index];
    uint32_t from_id = NOWHERE;
    uint32_t to_id = NOWHERE;
    const Enad__V1__MapNode *from = find_node(builder, edge->from_node, &from_id, error);
    const Enad__V1__MapNode *to = from ? find_node(builder, edge->to_node, &to_id, error) : NULL;
    if (!to || !check_text("name", edge->name, MAX_NAME_BYTES, error) ||
        !check_range("length", edge->length, 0, MAX_METRES, error) ||
        (edge->speed_limit != 0 &&
         !check_range("speed_limit", edge->speed_limit, 1e-6, MAX_METRES, error)) ||
        !check_range("seconds", edge->seconds, 0, MAX_STEP_SECONDS, error) ||
        !check_permits(edge->permits, edge->n_permits, error))
        return false;
    uint32_t label = catalog_add_name(builder->catalog, TABLE_LABELS, edge_action_name(edge));
    uint32_t move = catalog_add_move(builder->catalog, from_id, label, to_id);
    if (!g_hash_table_add(builder->actions,
                          GUINT_TO_POINTER(catalog_moves(builder->catalog)[move].action)))
        return FAIL(error, INVALID_ARGUMENT,
                    "two edges from '%s' are called '%s': give parallel edges names of their own",
                    edge->from_node, edge_action_name(edge));
    double length = edge->length > 0 ? MAX(edge->length, MIN_LENGTH) : 0;
    if (length == 0 && from->position && to->position && g_str_equal(from->floor, to->floor))
        length = MAX(point_distance(point_of(from->position), point_of(to->position)), MIN_LENGTH);
    builder->map->edges[index] = (struct map_edge){edge, move, length};
    if (edge->n_permits || edge->locked)
        id_array_add(builder->map->restricted_edges, index);
    return true;
}

static bool add_station(struct builder *builder, uint32_t index, GError **error)
{
    struct site_map *map = builder->map;
    const Enad__V1__Station *station = map->definition->stations[index];
    if (!check_name("name", station->name, error))
        return false;
    if (station->n_nodes == 0)
        return FAIL(error, INVALID_ARGUMENT, "station '%s' has no nodes", station->name);
    uint32_t *nodes = POOL_ARRAY(&map->storage, uint32_t, station->n_nodes);
    for (size_t i = 0; i < station->n_nodes; i++)
        if (!find_node(builder, station->nodes[i], &nodes[i], error))
            return false;
    struct ids *set = POOL_ARRAY(&map->storage, struct ids, 1);
    *set = ids_make_set(nodes, station->n_nodes);
    return g_hash_table_insert(map->stations, station->name, set) ||
           FAIL(error, INVALID_ARGUMENT, "there are two stations called '%s'", station->name);
}

static bool add_all(struct builder *builder, const char *field, size_t count, size_t max_count,
                    bool (*add)(struct builder *, uint32_t, GError **), GError **error)
{
    if (!check_count(field, count, max_count, error))
        return false;
    for (uint32_t i = 0; i < count; i++) {
        if (!add(builder, i, error)) {
            g_prefix_error(error, "%s[%u]: ", field, i);
            return false;
        }
    }
    return true;
}

struct site_map *site_map_new(const Enad__V1__SiteMap *definition, struct catalog *catalog,
                              GError **error)
{
    struct site_map *map = g_atomic_rc_box_new0(struct site_map);
    map->definition = pool_copy(&map->storage, &definition->base);
    map->nodes = POOL_ARRAY(&map->storage, uint32_t, definition->n_nodes);
    map->edges = POOL_ARRAY(&map->storage, struct map_edge, definition->n_edges);
    map->stations = g_hash_table_new(hash_text, g_str_equal);
    map->restricted_nodes = id_array_new();
    map->restricted_edges = id_array_new();
    g_autoptr(GHashTable) nodes = g_hash_table_new(hash_text, g_str_equal);
    g_autoptr(GHashTable) actions = g_hash_table_new(NULL, NULL);
    struct builder builder = {map, catalog, nodes, actions};
    if (check_text("format", definition->format, MAX_NAME_BYTES, error) &&
        add_all(&builder, "nodes", definition->n_nodes, MAX_MAP_NODES, add_node, error) &&
        add_all(&builder, "edges", definition->n_edges, MAX_MAP_EDGES, add_edge, error) &&
        add_all(&builder, "stations", definition->n_stations, MAX_MAP_NODES, add_station, error))
        return map;
    site_map_unref(map);
    return NULL;
}

struct site_map *site_map_ref(struct site_map *map)
{
    return map ? g_atomic_rc_box_acquire(map) : NULL;
}

static void clear_map(void *data)
{
    struct site_map *map = data;
    g_hash_table_unref(map->stations);
    g_array_unref(map->restricted_nodes);
    g_array_unref(map->restricted_edges);
    pool_clear(&map->storage);
}

void site_map_unref(struct site_map *map)
{
    if (map)
        g_atomic_rc_box_release_full(map, clear_map);
}

static bool permit_admits(const Enad__V1__Permit *permit, const Enad__V1__Vehicle *vehicle)
{
    Enad__V1__Load load = *vehicle->load_set ? ENAD__V1__LOAD__LOAD_LOADED : vehicle->load;
    return (!*permit->vehicle_type || g_str_equal(permit->vehicle_type, vehicle->type)) &&
           (!permit->load || permit->load == load) &&
           (permit->n_load_sets == 0 || load == ENAD__V1__LOAD__LOAD_EMPTY ||
            names_contain(permit->load_sets, permit->n_load_sets, vehicle->load_set));
}

bool permits_admit(Enad__V1__Permit *const *permits, size_t count, const Enad__V1__Vehicle *vehicle)
{
    static const Enad__V1__Vehicle UNSTATED = ENAD__V1__VEHICLE__INIT;
    for (size_t i = 0; i < count; i++)
        if (permit_admits(permits[i], vehicle ? vehicle : &UNSTATED))
            return true;
    return count == 0;
}
