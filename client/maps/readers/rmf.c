/* The navigation graphs of Open-RMF. */
#include <math.h>

#include "client/formats/files/file_kinds.h"
#include "client/maps/readers/readers.h"

typedef struct {
    const char *node;
    const char *level;
} LiftStop;

typedef struct {
    EdgeSpec edge;
    bool is_two_way;
} Lane;

typedef struct {
    MapBuilder *builder;
    /* From a lift's name to its LiftStops so far. */
    GHashTable *lifts;
    /* How many vertices have been named after each position. */
    GHashTable *position_counts;
} Building;

/* Indexes change with every edit, and positions do not. */
static const char *name_by_position(Building *building, const NodeSpec *node)
{
    /* Adding 0 turns -0 into 0. */
    g_autofree char *name =
        g_strdup_printf("%s:%.2f:%.2f", node->floor, round(node->x * 100) / 100 + 0.0,
                        round(node->y * 100) / 100 + 0.0);
    char *kept = builder_keep(building->builder, name);
    unsigned count = GPOINTER_TO_UINT(g_hash_table_lookup(building->position_counts, kept)) + 1;
    g_hash_table_insert(building->position_counts, kept, GUINT_TO_POINTER(count));
    g_autofree char *numbered = g_strdup_printf("%s#%u", name, count);
    return count == 1 ? kept : builder_keep(building->builder, numbered);
}

/* The file has no lanes for a lift. It goes from each of its levels to each other. */
static void add_lift_stop(Building *building, const char *lift, const NodeSpec *node)
{
    GArray *stops = g_hash_table_lookup(building->lifts, lift);
    if (!stops) {
        stops = g_array_new(false, false, sizeof(LiftStop));
        g_hash_table_insert(building->lifts, (char *)lift, stops);
    }
    for (unsigned i = 0; i < stops->len; i++) {
        const LiftStop *stop = &g_array_index(stops, LiftStop, i);
        /* Levels are read one by one, so the rest are on this level too. */
        if (g_str_equal(stop->level, node->floor))
            break;
        EdgeSpec ride = {stop->node, node->name, .place = node->place};
        builder_add_edge(building->builder, &ride);
        ride.from = node->name;
        ride.to = stop->node;
        builder_add_edge(building->builder, &ride);
    }
    g_array_append_vals(stops, &(LiftStop){node->name, node->floor}, 1);
}

/* A vertex or a lane is two values and, perhaps, its options. */
static const Value *options_of(GError **problem, Value *entry, const char *what)
{
    if (item_count(as_list(problem, entry, what)) < 2)
        fail_at(problem, entry->place, "%s needs two numbers", what);
    const Value *options = item_at(entry, 2);
    return options && options->kind != VALUE_NULL ? options : NULL;
}

static const char *read_vertex(Building *building, const char *level, Value *vertex)
{
    GError **problem = &building->builder->problem;
    if (item_count(vertex) > 3)
        fail_at(problem, vertex->place,
                "it is an Open-RMF building map, not a nav graph: make those with "
                "'building_map_generator nav FILE DIR', and load one of them");
    const Value *options = options_of(problem, vertex, "a vertex");
    NodeSpec node = {.place = vertex->place, .has_position = true, .floor = level};
    node.x = as_number(problem, item_at(vertex, 0), "x");
    node.y = as_number(problem, item_at(vertex, 1), "y");
    node.name = find_text(problem, options, "name");
    if (!*node.name)
        node.name = name_by_position(building, &node);
    builder_add_node(building->builder, &node);
    const char *lift = find_text(problem, options, "lift");
    if (*lift)
        add_lift_stop(building, lift, &node);
    return node.name;
}

static const char *vertex_at(GError **problem, const GPtrArray *names, const Value *index)
{
    guint64 number = 0;
    if (index && names->len &&
        g_ascii_string_to_unsigned(index->text, 10, 0, names->len - 1, &number, NULL))
        return names->pdata[number];
    if (index)
        fail_at(problem, index->place, "'%s' is not the index of one of this level's %u vertices",
                index->text, names->len);
    return "";
}

static Lane read_lane(GError **problem, const GPtrArray *names, Value *lane)
{
    const Value *options = options_of(problem, lane, "a lane");
    EdgeSpec edge = {.place = lane->place};
    edge.from = vertex_at(problem, names, item_at(lane, 0));
    edge.to = vertex_at(problem, names, item_at(lane, 1));
    edge.speed_limit = fmax(find_number(problem, options, "speed_limit"), 0);
    return (Lane){edge, find_flag(problem, options, "bidirectional") ||
                            find_flag(problem, options, "is_bidirectional")};
}

/* A two-way lane gets its way back, unless the file has that too. */
static void read_lanes(MapBuilder *builder, const GPtrArray *names, const Value *list)
{
    g_autoptr(GArray) lanes = g_array_new(false, false, sizeof(Lane));
    g_autoptr(GHashTable) ways = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (unsigned i = 0; !builder->problem && i < item_count(list); i++) {
        Lane lane = read_lane(&builder->problem, names, item_at(list, i));
        builder_add_edge(builder, &lane.edge);
        g_hash_table_add(ways, pair_key(lane.edge.from, lane.edge.to));
        g_array_append_val(lanes, lane);
    }
    for (unsigned i = 0; i < lanes->len; i++) {
        const Lane *lane = &g_array_index(lanes, Lane, i);
        EdgeSpec back = lane->edge;
        back.from = lane->edge.to;
        back.to = lane->edge.from;
        if (lane->is_two_way && g_hash_table_add(ways, pair_key(back.from, back.to)))
            builder_add_edge(builder, &back);
    }
}

static void read_level(Building *building, const char *name, const Value *level)
{
    GError **problem = &building->builder->problem;
    if (find_member(problem, level, "anchors"))
        fail_at(problem, level->place, "it is " RMF_SITE_FILE);
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    const Value *vertices = find_list(problem, level, "vertices");
    for (unsigned i = 0; !*problem && i < item_count(vertices); i++)
        g_ptr_array_add(names, (char *)read_vertex(building, name, item_at(vertices, i)));
    read_lanes(building->builder, names, find_list(problem, level, "lanes"));
}

void read_rmf(MapBuilder *builder, Value *levels, G_GNUC_UNUSED const MapOptions *options)
{
    g_autoptr(GHashTable) lifts =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_array_unref);
    g_autoptr(GHashTable) position_counts = g_hash_table_new(g_str_hash, g_str_equal);
    Building building = {builder, lifts, position_counts};
    levels = as_object(&builder->problem, levels, "levels");
    for (unsigned i = 0; i < item_count(levels); i += 2)
        read_level(&building, as_text(&builder->problem, item_at(levels, i), "a level's name"),
                   item_at(levels, i + 1));
}
