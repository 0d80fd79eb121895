/* The GeoJSON route graphs of Nav2. */
#include <math.h>

#include "client/maps/readers/readers.h"

static const char *geometry_type(GError **problem, const Value *feature)
{
    return find_text(problem, find_member(problem, feature, "geometry"), "type");
}

bool is_nav2_edge(GError **problem, const Value *feature)
{
    const char *type = geometry_type(problem, feature);
    return g_str_equal(type, "LineString") || g_str_equal(type, "MultiLineString");
}

/* Nav2 reads IDs as integers, so 7.0 and 7 are one. */
static const char *read_id(MapBuilder *builder, const Value *properties, const char *key)
{
    const Value *id = need_member(&builder->problem, properties, key);
    if (!id || id->kind != VALUE_LITERAL)
        return as_text(&builder->problem, id, key);
    double number = as_number(&builder->problem, id, key);
    if (number != floor(number) || fabs(number) > UINT32_MAX)
        return id->text;
    g_autofree char *digits = g_strdup_printf("%.0f", number);
    return builder_keep(builder, digits);
}

static void read_node(MapBuilder *builder, const Value *feature)
{
    GError **problem = &builder->problem;
    const Value *properties = need_member(problem, feature, "properties");
    const Value *point =
        need_list(problem, need_member(problem, feature, "geometry"), "coordinates");
    if (item_count(point) < 2)
        fail_at(problem, feature->place, "a Point needs two coordinates");
    /* Distances mean nothing between frames, as between floors. */
    const char *frame = find_text(problem, properties, "frame");
    NodeSpec node = {.place = feature->place, .has_position = true};
    node.name = read_id(builder, properties, "id");
    node.x = as_number(problem, item_at(point, 0), "x");
    node.y = as_number(problem, item_at(point, 1), "y");
    node.floor = g_str_equal(frame, "map") ? "" : frame;
    builder_add_node(builder, &node);
}

static void read_edge(MapBuilder *builder, const Value *feature)
{
    GError **problem = &builder->problem;
    const Value *properties = need_member(problem, feature, "properties");
    const Value *metadata = find_member(problem, properties, "metadata");
    EdgeSpec edge = {.place = feature->place};
    edge.name = read_id(builder, properties, "id");
    edge.from = read_id(builder, properties, "startid");
    edge.to = read_id(builder, properties, "endid");
    /* Nav2's TimeScorer takes anything but a positive number as unset. */
    edge.speed_limit = fmax(find_number(problem, metadata, "abs_speed_limit"), 0);
    edge.seconds = fmax(find_number(problem, metadata, "abs_time_taken"), 0);
    if (g_str_equal(find_text(problem, properties, "bidirectional"), "true"))
        builder_warn(builder, edge.place,
                     "the edge '%s' is one-way: like Nav2, enad passes over 'bidirectional'",
                     edge.name);
    builder_add_edge(builder, &edge);
}

void read_nav2(MapBuilder *builder, Value *features, G_GNUC_UNUSED const MapOptions *options)
{
    GError **problem = &builder->problem;
    features = as_list(problem, features, "features");
    for (unsigned i = 0; !*problem && i < item_count(features); i++) {
        const Value *feature = item_at(features, i);
        if (is_nav2_edge(problem, feature))
            read_edge(builder, feature);
        else if (g_str_equal(geometry_type(problem, feature), "Point"))
            read_node(builder, feature);
        else if (find_member(problem, find_member(problem, feature, "properties"), "startid"))
            fail_at(problem, feature->place, "an edge must be a LineString or a MultiLineString");
        else
            builder_warn(builder, feature->place,
                         "feature %u is neither a point nor a line, and is left out", i + 1);
    }
}
