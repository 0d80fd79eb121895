#include "client/maps/builder.h"

#include <string.h>

/* More than these cannot fit in a frame, so a file is stopped before it fills the memory. */
enum {
    MAX_ITEMS = MAX_FRAME_BYTES / 8,
};

MapBuilder *builder_new(void)
{
    MapBuilder *builder = g_new(MapBuilder, 1);
    *builder = (MapBuilder){
        .map = ENAD__V1__SITE_MAP__INIT,
        .warnings = g_ptr_array_new_with_free_func(g_free),
        .nodes = g_ptr_array_new(),
        .edges = g_ptr_array_new(),
        .stations = g_ptr_array_new(),
        .edge_places = g_array_new(false, false, sizeof(FilePlace)),
        .nodes_by_name = g_hash_table_new(g_str_hash, g_str_equal),
        .closed_nodes = g_hash_table_new(g_str_hash, g_str_equal),
        .station_names = g_hash_table_new(g_str_hash, g_str_equal),
        .blocks = g_ptr_array_new_with_free_func(g_free),
        .strings = g_string_chunk_new(1 << 16),
    };
    return builder;
}

void builder_free(MapBuilder *builder)
{
    g_clear_error(&builder->problem);
    g_ptr_array_unref(builder->warnings);
    g_ptr_array_unref(builder->nodes);
    g_ptr_array_unref(builder->edges);
    g_ptr_array_unref(builder->stations);
    g_array_unref(builder->edge_places);
    g_hash_table_unref(builder->nodes_by_name);
    g_hash_table_unref(builder->closed_nodes);
    g_hash_table_unref(builder->station_names);
    g_ptr_array_unref(builder->blocks);
    g_string_chunk_free(builder->strings);
    g_free(builder->map.source.data);
    g_free(builder);
}

char *builder_keep(MapBuilder *builder, const char *text)
{
    return g_string_chunk_insert_const(builder->strings, text ? text : "");
}

static void *keep_block(MapBuilder *builder, void *block)
{
    g_ptr_array_add(builder->blocks, block);
    return block;
}

#define KEEP_COPY(builder, value) keep_block(builder, g_memdup2(&(value), sizeof(value)))

void builder_warn(MapBuilder *builder, FilePlace place, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_ptr_array_add(builder->warnings, place.line ? g_strdup_printf("line %u: %s", place.line, text)
                                                  : g_steal_pointer(&text));
}

static char *keep_name(MapBuilder *builder, FilePlace place, const char *what, const char *name)
{
    g_autoptr(GError) cause = NULL;
    if (!check_name(what, name, &cause))
        fail_at(&builder->problem, place, "%s", cause->message);
    return builder_keep(builder, name);
}

static char *keep_optional_name(MapBuilder *builder, FilePlace place, const char *what,
                                const char *name)
{
    return name && *name ? keep_name(builder, place, what, name) : builder_keep(builder, "");
}

static char **keep_names(MapBuilder *builder, FilePlace place, const char *what,
                         const GPtrArray *names)
{
    char **kept = keep_block(builder, g_new(char *, names->len));
    for (unsigned i = 0; i < names->len; i++)
        kept[i] = keep_name(builder, place, what, names->pdata[i]);
    return kept;
}

static double checked_amount(MapBuilder *builder, FilePlace place, const char *what, double value,
                             double max)
{
    g_autoptr(GError) cause = NULL;
    if (!check_range(what, value, 0, max, &cause))
        fail_at(&builder->problem, place, "%s", cause->message);
    return value;
}

static bool has_room(MapBuilder *builder, FilePlace place)
{
    if (builder->nodes->len + builder->edges->len + builder->permit_count >= MAX_ITEMS)
        fail_at(&builder->problem, place, "the map has over %d nodes, edges and permits",
                MAX_ITEMS);
    return !builder->problem;
}

void builder_permit(MapBuilder *builder, Access *access, FilePlace place, const char *vehicle_type,
                    Enad__V1__Load load, const GPtrArray *load_sets)
{
    access->is_limited = true;
    if (!has_room(builder, place))
        return;
    Permit permit = ENAD__V1__PERMIT__INIT;
    permit.vehicle_type = keep_optional_name(builder, place, "a vehicle type", vehicle_type);
    permit.load = load;
    if (load_sets) {
        permit.load_sets = keep_names(builder, place, "a load set", load_sets);
        permit.n_load_sets = load_sets->len;
    }
    /* The array doubles at each power of two. */
    if ((access->count & (access->count - 1)) == 0) {
        Permit **grown = keep_block(builder, g_new(Permit *, MAX(2 * access->count, 1)));
        if (access->count)
            memcpy(grown, access->permits, access->count * sizeof *grown);
        access->permits = grown;
    }
    access->permits[access->count++] = KEEP_COPY(builder, permit);
    builder->permit_count++;
}

static bool admits_nobody(const Access *access)
{
    return access->is_limited && access->count == 0;
}

void builder_add_node(MapBuilder *builder, const NodeSpec *spec)
{
    if (!has_room(builder, spec->place))
        return;
    MapNode node = ENAD__V1__MAP_NODE__INIT;
    node.name = keep_name(builder, spec->place, "a node's name", spec->name);
    node.floor = keep_optional_name(builder, spec->place, "a floor", spec->floor);
    node.map_id = keep_optional_name(builder, spec->place, "a mapId", spec->map_id);
    node.permits = spec->access.permits;
    node.n_permits = spec->access.count;
    if (spec->has_position) {
        g_autoptr(GError) cause = NULL;
        if (!check_position("the position", spec->x, spec->y, &cause))
            fail_at(&builder->problem, spec->place, "%s", cause->message);
        Enad__V1__Pose position = ENAD__V1__POSE__INIT;
        position.x = spec->x;
        position.y = spec->y;
        node.position = KEEP_COPY(builder, position);
    }
    MapNode *kept = KEEP_COPY(builder, node);
    g_ptr_array_add(builder->nodes, kept);
    if (!g_hash_table_insert(builder->nodes_by_name, node.name, kept))
        fail_at(&builder->problem, spec->place, "there are two nodes named '%s'", node.name);
    if (admits_nobody(&spec->access))
        g_hash_table_add(builder->closed_nodes, node.name);
}

void builder_add_edge(MapBuilder *builder, const EdgeSpec *spec)
{
    FilePlace place = spec->place;
    if (!has_room(builder, place))
        return;
    MapEdge edge = ENAD__V1__MAP_EDGE__INIT;
    edge.from_node = keep_name(builder, place, "the edge's start", spec->from);
    edge.to_node = keep_name(builder, place, "the edge's end", spec->to);
    edge.name = keep_optional_name(builder, place, "the edge's name", spec->name);
    edge.length = checked_amount(builder, place, "the length", spec->length, MAX_METRES);
    edge.speed_limit = checked_amount(builder, place, "the speed", spec->speed_limit, MAX_METRES);
    edge.seconds = checked_amount(builder, place, "the time", spec->seconds, MAX_STEP_SECONDS);
    edge.permits = spec->access.permits;
    edge.n_permits = spec->access.count;
    edge.locked = admits_nobody(&spec->access);
    g_ptr_array_add(builder->edges, KEEP_COPY(builder, edge));
    g_array_append_val(builder->edge_places, place);
}

static void require_node(MapBuilder *builder, FilePlace place, const char *user, const char *name)
{
    if (!g_hash_table_contains(builder->nodes_by_name, name))
        fail_at(&builder->problem, place, "the %s names the node '%s', which is not in the file",
                user, name);
}

void builder_add_station(MapBuilder *builder, const char *name, FilePlace place,
                         const GPtrArray *nodes)
{
    Enad__V1__Station station = ENAD__V1__STATION__INIT;
    station.name = keep_name(builder, place, "a station's name", name);
    station.nodes = keep_names(builder, place, "a station's node", nodes);
    station.n_nodes = nodes->len;
    for (size_t i = 0; i < station.n_nodes; i++)
        require_node(builder, place, "station", station.nodes[i]);
    if (!g_hash_table_add(builder->station_names, station.name))
        fail_at(&builder->problem, place, "there are two stations named '%s'", name);
    if (station.n_nodes)
        g_ptr_array_add(builder->stations, KEEP_COPY(builder, station));
    else
        builder_warn(builder, place, "the station '%s' is at no node, and is left out", name);
}

void builder_finish(MapBuilder *builder)
{
    SiteMap *map = &builder->map;
    map->nodes = (MapNode **)builder->nodes->pdata;
    map->n_nodes = builder->nodes->len;
    map->edges = (MapEdge **)builder->edges->pdata;
    map->n_edges = builder->edges->len;
    map->stations = (Enad__V1__Station **)builder->stations->pdata;
    map->n_stations = builder->stations->len;
    for (size_t i = 0; i < map->n_edges; i++) {
        MapEdge *edge = map->edges[i];
        FilePlace place = g_array_index(builder->edge_places, FilePlace, i);
        require_node(builder, place, "edge", edge->from_node);
        require_node(builder, place, "edge", edge->to_node);
        edge->locked |= g_hash_table_contains(builder->closed_nodes, edge->to_node);
    }
    if (!builder->problem)
        separate_edge_names(builder);
}
