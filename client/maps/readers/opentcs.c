/* The plant models of openTCS. Its routing groups become vehicle types. */
#include <math.h>
#include <string.h>

#include "client/maps/readers/readers.h"

#define FORWARD_COST "tcs:routingCostForward"
#define REVERSE_COST "tcs:routingCostReverse"
#define MM_PER_METRE 1000.0

#define FOR_EACH_ELEMENT(child, parent, name)                                                      \
    for (unsigned cursor_of_##child = 0;                                                           \
         ((child) = next_element(parent, name, &cursor_of_##child));)

typedef struct {
    MapBuilder *builder;
    /* Every routing group in the file, as a set and in order. */
    GHashTable *known_groups;
    GPtrArray *groups;
    /* The vehicles whose size counts. */
    GPtrArray *vehicles;
} Plant;

/* A permit for the empty type would admit everyone. */
static char *group_name(const char *group)
{
    return *group ? (char *)group : "default";
}

/* The group whose cost the property gives, or NULL. */
static char *costed_group(GError **problem, const Value *property, const char *prefix)
{
    const char *name = need_text(problem, property, "name");
    return g_str_has_prefix(name, prefix) ? group_name(name + strlen(prefix)) : NULL;
}

static char *group_of_vehicle(GError **problem, const Value *vehicle)
{
    const Value *property = NULL;
    FOR_EACH_ELEMENT (property, vehicle, "property")
        if (g_str_equal(need_text(problem, property, "name"), "tcs:routingGroup"))
            return group_name(find_text(problem, property, "value"));
    return group_name("");
}

static void add_group(Plant *plant, char *group)
{
    if (group && g_hash_table_add(plant->known_groups, group))
        g_ptr_array_add(plant->groups, group);
}

static void find_groups(Plant *plant, const Value *model, const MapOptions *options)
{
    GError **problem = &plant->builder->problem;
    Value *element = NULL;
    const Value *property = NULL;
    FOR_EACH_ELEMENT (element, model, "vehicle") {
        add_group(plant, group_of_vehicle(problem, element));
        if (!options->ignore_sizes)
            g_ptr_array_add(plant->vehicles, element);
    }
    FOR_EACH_ELEMENT (element, model, "path") {
        FOR_EACH_ELEMENT (property, element, "property") {
            add_group(plant, costed_group(problem, property, FORWARD_COST));
            add_group(plant, costed_group(problem, property, REVERSE_COST));
        }
    }
}

static Access all_groups_but(Plant *plant, GHashTable *barred, FilePlace place)
{
    Access access = {.is_limited = g_hash_table_size(barred) > 0};
    for (unsigned i = 0; access.is_limited && i < plant->groups->len; i++)
        if (!g_hash_table_contains(barred, plant->groups->pdata[i]))
            builder_permit(plant->builder, &access, place, plant->groups->pdata[i],
                           ENAD__V1__LOAD__LOAD_UNSPECIFIED, NULL);
    return access;
}

/* Both boxes are placed by their reference points. */
static bool sticks_out(GError **problem, const Value *box, const Value *limit, const char *side,
                       const char *offset)
{
    double spare = find_number(problem, limit, side) - find_number(problem, box, side);
    if (!offset)
        return spare < 0;
    return spare / 2 <
           fabs(find_number(problem, limit, offset) - find_number(problem, box, offset));
}

static Access access_by_size(Plant *plant, const Value *point)
{
    GError **problem = &plant->builder->problem;
    g_autoptr(GHashTable) barred = g_hash_table_new(g_str_hash, g_str_equal);
    const Value *limit = find_member(problem, point, "maxVehicleBoundingBox");
    for (unsigned i = 0; limit && i < plant->vehicles->len; i++) {
        const Value *vehicle = plant->vehicles->pdata[i];
        const Value *box = find_member(problem, vehicle, "boundingBox");
        if (box &&
            (sticks_out(problem, box, limit, "length", "referenceOffsetX") ||
             sticks_out(problem, box, limit, "width", "referenceOffsetY") ||
             sticks_out(problem, box, limit, "height", NULL)) &&
            g_hash_table_add(barred, group_of_vehicle(problem, vehicle)))
            builder_warn(plant->builder, point->place,
                         "'%s' is too large for this point, so it is closed to the group '%s' "
                         "(--ignore-sizes opens it)",
                         find_text(problem, vehicle, "name"), group_of_vehicle(problem, vehicle));
    }
    return all_groups_but(plant, barred, point->place);
}

static void read_point(Plant *plant, const Value *point)
{
    GError **problem = &plant->builder->problem;
    bool is_old = find_member(problem, point, "xPosition") != NULL;
    NodeSpec node = {.place = point->place, .has_position = true};
    node.name = need_text(problem, point, "name");
    node.x = need_number(problem, point, is_old ? "xPosition" : "positionX") / MM_PER_METRE;
    node.y = need_number(problem, point, is_old ? "yPosition" : "positionY") / MM_PER_METRE;
    node.access = access_by_size(plant, point);
    builder_add_node(plant->builder, &node);
}

/* Like openTCS, this takes a cost that is no number for infinite. */
static Access access_by_cost(Plant *plant, const Value *path, const char *prefix)
{
    GError **problem = &plant->builder->problem;
    g_autoptr(GHashTable) barred = g_hash_table_new(g_str_hash, g_str_equal);
    const Value *property = NULL;
    FOR_EACH_ELEMENT (property, path, "property") {
        char *group = costed_group(problem, property, prefix);
        g_autoptr(GError) not_finite = NULL;
        if (group)
            need_number(&not_finite, property, "value");
        if (not_finite)
            g_hash_table_add(barred, group);
    }
    return all_groups_but(plant, barred, path->place);
}

static void read_path(Plant *plant, const Value *path)
{
    GError **problem = &plant->builder->problem;
    EdgeSpec forward = {.place = path->place};
    forward.name = need_text(problem, path, "name");
    forward.from = need_text(problem, path, "sourcePoint");
    forward.to = need_text(problem, path, "destinationPoint");
    forward.length = find_number(problem, path, "length") / MM_PER_METRE;
    forward.speed_limit = need_number(problem, path, "maxVelocity") / MM_PER_METRE;
    bool locked = find_flag(problem, path, "locked");
    forward.access =
        locked || forward.speed_limit == 0 ? NOBODY : access_by_cost(plant, path, FORWARD_COST);
    builder_add_edge(plant->builder, &forward);

    EdgeSpec reverse = {forward.to, forward.from, forward.name, path->place,
                        .length = forward.length};
    reverse.speed_limit = fabs(find_number(problem, path, "maxReverseVelocity")) / MM_PER_METRE;
    if (reverse.speed_limit == 0)
        return;
    reverse.access = locked ? NOBODY : access_by_cost(plant, path, REVERSE_COST);
    builder_add_edge(plant->builder, &reverse);
}

static void read_location(MapBuilder *builder, const Value *location)
{
    GError **problem = &builder->problem;
    const char *name = need_text(problem, location, "name");
    g_autoptr(GPtrArray) points = g_ptr_array_new();
    const Value *link = NULL;
    FOR_EACH_ELEMENT (link, location, "link")
        g_ptr_array_add(points, (char *)need_text(problem, link, "point"));
    if (find_flag(problem, location, "locked"))
        builder_warn(builder, location->place, "the location '%s' is locked, and is left out",
                     name);
    else
        builder_add_station(builder, name, location->place, points);
}

void read_opentcs(MapBuilder *builder, Value *model, const MapOptions *options)
{
    g_autoptr(GHashTable) known_groups = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GPtrArray) groups = g_ptr_array_new();
    g_autoptr(GPtrArray) vehicles = g_ptr_array_new();
    Plant plant = {builder, known_groups, groups, vehicles};
    model = as_object(&builder->problem, model, "model");
    find_groups(&plant, model, options);
    const Value *element = NULL;
    FOR_EACH_ELEMENT (element, model, "point")
        read_point(&plant, element);
    FOR_EACH_ELEMENT (element, model, "path")
        read_path(&plant, element);
    FOR_EACH_ELEMENT (element, model, "location")
        read_location(builder, element);
}
