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
    const struct lineage *lineage;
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

uint32_t map_node_spot(const Enad__V1__MapNode *node)
{
    if (!node->position)
        return 0;
    /* Every gateway must come to the same. */
    char text[MAX_NAME_BYTES + 64];
    g_snprintf(text, sizeof(text), "%lld %lld %s", llround(node->position->x * 100),
               llround(node->position->y * 100), node->floor);
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA1, text, -1);
    digest[KEY_DIGITS] = '\0';
    return (uint32_t)g_ascii_strtoull(digest, NULL, 16);
}

uint32_t site_map_find_key(const struct site_map *map, const char *key)
{
    Enad__V1__MapNode **place = map ? g_hash_table_lookup(map->names, key_name(key)) : NULL;
    uint32_t index = place ? (uint32_t)(place - map->definition->nodes) : NOT_ON_MAP;
    return place && g_str_equal(map->keys[index], key) ? index : NOT_ON_MAP;
}

char *site_map_key_at(const struct site_map *map, uint32_t spot)
{
    char *key = map ? g_hash_table_lookup(map->spots, GUINT_TO_POINTER(spot)) : NULL;
    return key || !map ? key : g_hash_table_lookup(map->key_spots, GUINT_TO_POINTER(spot));
}

static void add_spot(GHashTable *spots, uint32_t spot, char *key)
{
    if (spot && !g_hash_table_insert(spots, GUINT_TO_POINTER(spot), key))
        g_hash_table_insert(spots, GUINT_TO_POINTER(spot), NULL);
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
    if (!g_hash_table_insert(builder->map->names, node->name, place))
        return FAIL(error, INVALID_ARGUMENT, "there are two nodes called '%s'", node->name);
    char *key = lineage_key(builder->lineage, node->name);
    key = builder->map->keys[index] = key ? pool_strdup(&builder->map->storage, key) : node->name;
    builder->map->nodes[index] = builder->lineage
                                     ? catalog_add_place(builder->catalog, key)
                                     : catalog_add_name(builder->catalog, TABLE_NODES, key);
    add_spot(builder->map->spots, map_node_spot(node), key);
    add_spot(builder->map->key_spots, key_spot(key), key);
    if (node->n_permits)
        id_array_add(builder->map->restricted_nodes, index);
    return true;
}

/* Returns NULL and an error if the map has no such node. */
static const Enad__V1__MapNode *find_node(const struct builder *builder, const char *name,
                                          uint32_t *index, GError **error)
{
    if (!check_name("the name of a node", name, error))
        return NULL;
    Enad__V1__MapNode **place = g_hash_table_lookup(builder->map->names, name);
    if (!place) {
        (void)FAIL(error, INVALID_ARGUMENT, "'%s' is not among the map's nodes", name);
        return NULL;
    }
    *index = (uint32_t)(place - builder->map->definition->nodes);
    return *place;
}

static bool add_edge(struct builder *builder, uint32_t index, GError **error)
{
    const Enad__V1__MapEdge *edge = builder->map->definition->edges[index];
    uint32_t start = 0;
    uint32_t end = 0;
    const Enad__V1__MapNode *from = find_node(builder, edge->from_node, &start, error);
    const Enad__V1__MapNode *to = from ? find_node(builder, edge->to_node, &end, error) : NULL;
    if (!to || !check_text("name", edge->name, MAX_NAME_BYTES, error) ||
        !check_range("length", edge->length, 0, MAX_METRES, error) ||
        (edge->speed_limit != 0 &&
         !check_range("speed_limit", edge->speed_limit, 1e-6, MAX_METRES, error)) ||
        !check_range("seconds", edge->seconds, 0, MAX_STEP_SECONDS, error) ||
        !check_permits(edge->permits, edge->n_permits, error))
        return false;
    uint32_t label = catalog_add_name(builder->catalog, TABLE_LABELS, edge_action_name(edge));
    uint32_t move = catalog_add_move(builder->catalog, builder->map->nodes[start], label,
                                     builder->map->nodes[end]);
    if (!g_hash_table_add(builder->actions,
                          GUINT_TO_POINTER(catalog_moves(builder->catalog)[move].action)))
        return FAIL(error, INVALID_ARGUMENT,
                    "two edges from '%s' are called '%s': give parallel edges names of their own",
                    edge->from_node, edge_action_name(edge));
    double length = edge->length > 0 ? MAX(edge->length, MIN_LENGTH) : 0;
    if (length == 0 && from->position && to->position && g_str_equal(from->floor, to->floor))
        length = MAX(point_distance(point_of(from->position), point_of(to->position)), MIN_LENGTH);
    builder->map->edges[index] = (struct map_edge){edge, move, length, start, end};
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
    for (size_t i = 0; i < station->n_nodes; i++) {
        if (!find_node(builder, station->nodes[i], &nodes[i], error))
            return false;
        nodes[i] = map->nodes[nodes[i]];
    }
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

static struct site_map *group_exits(struct site_map *map)
{
    uint32_t count = (uint32_t)map->definition->n_edges;
    g_autofree uint32_t *owners = g_new(uint32_t, count + 1);
    for (uint32_t i = 0; i < count; i++)
        owners[i] = map->edges[i].from;
    groups_init(&map->exits, owners, count, (uint32_t)map->definition->n_nodes);
    return map;
}

struct site_map *site_map_new(const Enad__V1__SiteMap *definition, const struct lineage *lineage,
                              struct catalog *catalog, GError **error)
{
    struct site_map *map = g_atomic_rc_box_new0(struct site_map);
    map->definition = pool_copy(&map->storage, &definition->base);
    map->nodes = POOL_ARRAY(&map->storage, uint32_t, definition->n_nodes);
    map->edges = POOL_ARRAY(&map->storage, struct map_edge, definition->n_edges);
    map->stations = g_hash_table_new(hash_text, g_str_equal);
    map->restricted_nodes = id_array_new();
    map->restricted_edges = id_array_new();
    map->keys = POOL_ARRAY(&map->storage, char *, definition->n_nodes);
    map->names = g_hash_table_new(hash_text, g_str_equal);
    map->spots = g_hash_table_new(NULL, NULL);
    map->key_spots = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) actions = g_hash_table_new(NULL, NULL);
    struct builder builder = {map, catalog, lineage, actions};
    if (check_text("format", definition->format, MAX_NAME_BYTES, error) &&
        add_all(&builder, "nodes", definition->n_nodes, MAX_MAP_NODES, add_node, error) &&
        add_all(&builder, "edges", definition->n_edges, MAX_MAP_EDGES, add_edge, error) &&
        add_all(&builder, "stations", definition->n_stations, MAX_MAP_NODES, add_station, error))
        return group_exits(map);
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
    g_hash_table_unref(map->names);
    g_hash_table_unref(map->spots);
    g_hash_table_unref(map->key_spots);
    groups_clear(&map->exits);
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
