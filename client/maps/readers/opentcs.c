/* The plant models of openTCS. Its routing groups become vehicle types. */
#include "client/maps/readers/opentcs.h"

#include <math.h>
#include <string.h>

#include "client/maps/readers/readers.h"

#define MM_PER_METRE 1000.0
/* The model editor gives every point a box of this size, which the stock kernel does not apply. */
#define DEFAULT_BOX_MM 1000

typedef struct {
    const char *name;
    const char *group;
    const Value *box;
    double empty_length;
    double loaded_length;
} Vehicle;

typedef struct {
    MapBuilder *builder;
    GPtrArray *groups;
    /* The Vehicles whose size counts. */
    GArray *vehicles;
} Plant;

typedef enum {
    ADMITTED,
    ADMITTED_IF_EMPTY,
    BARRED,
} Admission;

/* A permit for the empty type would admit everyone. */
const char *opentcs_vehicle_type(const char *group)
{
    return *group ? group : "default";
}

double opentcs_reverse_speed(GError **problem, const Value *path)
{
    return fabs(find_number(problem, path, "maxReverseVelocity")) / MM_PER_METRE;
}

/* The kernel takes a cost that is no number for infinite, and drops an edge with a negative one. */
bool opentcs_cost_bars(const Value *property)
{
    g_autoptr(GError) not_finite = NULL;
    return need_number(&not_finite, property, "value") < 0 || not_finite;
}

/* The group whose cost the property gives, or NULL. */
static const char *costed_group(GError **problem, const Value *property, const char *prefix)
{
    const char *name = need_text(problem, property, "name");
    return g_str_has_prefix(name, prefix) ? name + strlen(prefix) : NULL;
}

static const Value *find_property(GError **problem, const Value *element, const char *name)
{
    const Value *property = NULL;
    FOR_EACH_ELEMENT (property, element, "property")
        if (g_str_equal(need_text(problem, property, "name"), name))
            return find_member(problem, property, "value");
    return NULL;
}

static const char *group_of_vehicle(GError **problem, const Value *vehicle)
{
    return as_text(problem, find_property(problem, vehicle, "tcs:routingGroup"), "the group");
}

static void add_group(GPtrArray *groups, GHashTable *known, const char *group)
{
    if (group && g_hash_table_add(known, (char *)group))
        g_ptr_array_add(groups, (char *)group);
}

GPtrArray *opentcs_groups(GError **problem, const Value *model)
{
    GPtrArray *groups = g_ptr_array_new();
    g_autoptr(GHashTable) known = g_hash_table_new(g_str_hash, g_str_equal);
    const Value *element = NULL;
    const Value *property = NULL;
    FOR_EACH_ELEMENT (element, model, "vehicle")
        add_group(groups, known, group_of_vehicle(problem, element));
    FOR_EACH_ELEMENT (element, model, "path") {
        FOR_EACH_ELEMENT (property, element, "property") {
            add_group(groups, known, costed_group(problem, property, FORWARD_COST));
            add_group(groups, known, costed_group(problem, property, REVERSE_COST));
        }
    }
    return groups;
}

static double stated_length(GError **problem, const Value *vehicle, const char *key, double usual)
{
    const Value *length = find_property(problem, vehicle, key);
    return length ? as_number(problem, length, key) : usual;
}

/* openTCS's VDA 5050 driver sets the length of the vehicle's box from these properties. */
static void read_vehicle(Plant *plant, const Value *element)
{
    GError **problem = &plant->builder->problem;
    Vehicle vehicle = {find_text(problem, element, "name"), group_of_vehicle(problem, element),
                       .box = find_member(problem, element, "boundingBox")};
    vehicle.empty_length = stated_length(problem, element, "vda5050:vehicleLengthUnloaded",
                                         find_number(problem, vehicle.box, "length"));
    vehicle.loaded_length =
        stated_length(problem, element, "vda5050:vehicleLengthLoaded", vehicle.empty_length);
    g_array_append_val(plant->vehicles, vehicle);
}

/* `limited` holds the Admission of each group that has one other than ADMITTED. */
static Access access_of_groups(Plant *plant, GHashTable *limited, FilePlace place)
{
    Access access = {.is_limited = g_hash_table_size(limited) > 0};
    for (unsigned i = 0; access.is_limited && i < plant->groups->len; i++) {
        const char *group = plant->groups->pdata[i];
        Admission admission = GPOINTER_TO_INT(g_hash_table_lookup(limited, group));
        if (admission != BARRED)
            builder_permit(plant->builder, &access, place, opentcs_vehicle_type(group),
                           admission == ADMITTED ? ENAD__V1__LOAD__LOAD_UNSPECIFIED
                                                 : ENAD__V1__LOAD__LOAD_EMPTY,
                           NULL);
    }
    return access;
}

/* Both boxes are placed by their reference points. A side that was left as it was limits nothing.
 */
static bool sticks_out(GError **problem, const Value *box, double size, const Value *limit,
                       const char *side, const char *offset)
{
    double room = find_number(problem, limit, side);
    double limit_offset = offset ? find_number(problem, limit, offset) : 0;
    double box_offset = offset ? find_number(problem, box, offset) : 0;
    if (room == DEFAULT_BOX_MM && limit_offset == 0)
        return false;
    return (room - size) / 2 < fabs(limit_offset - box_offset);
}

static Admission admission_by_size(GError **problem, const Vehicle *vehicle, const Value *limit)
{
    const Value *box = vehicle->box;
    if (sticks_out(problem, box, vehicle->empty_length, limit, "length", "referenceOffsetX") ||
        sticks_out(problem, box, find_number(problem, box, "width"), limit, "width",
                   "referenceOffsetY") ||
        sticks_out(problem, box, find_number(problem, box, "height"), limit, "height", NULL))
        return BARRED;
    return sticks_out(problem, box, vehicle->loaded_length, limit, "length", "referenceOffsetX")
               ? ADMITTED_IF_EMPTY
               : ADMITTED;
}

static Access access_by_size(Plant *plant, const Value *point, const char *name)
{
    GError **problem = &plant->builder->problem;
    g_autoptr(GHashTable) limited = g_hash_table_new(g_str_hash, g_str_equal);
    const Value *limit = find_member(problem, point, "maxVehicleBoundingBox");
    for (unsigned i = 0; limit && i < plant->vehicles->len; i++) {
        const Vehicle *vehicle = &g_array_index(plant->vehicles, Vehicle, i);
        Admission admission = admission_by_size(problem, vehicle, limit);
        if ((int)admission <= GPOINTER_TO_INT(g_hash_table_lookup(limited, vehicle->group)))
            continue;
        g_hash_table_insert(limited, (char *)vehicle->group, GINT_TO_POINTER(admission));
        builder_warn(plant->builder, point->place,
                     "'%s' is too large for the point '%s'%s, which is closed to the group '%s'%s "
                     "(--ignore-sizes opens it)",
                     vehicle->name, name, admission == BARRED ? "" : " when loaded",
                     opentcs_vehicle_type(vehicle->group),
                     admission == BARRED ? "" : " unless empty");
    }
    return access_of_groups(plant, limited, point->place);
}

static void read_point(Plant *plant, const Value *point)
{
    GError **problem = &plant->builder->problem;
    bool is_old = find_member(problem, point, "xPosition") != NULL;
    NodeSpec node = {.place = point->place, .has_position = true};
    node.name = need_text(problem, point, "name");
    node.x = need_number(problem, point, is_old ? "xPosition" : "positionX") / MM_PER_METRE;
    node.y = need_number(problem, point, is_old ? "yPosition" : "positionY") / MM_PER_METRE;
    node.access = access_by_size(plant, point, node.name);
    builder_add_node(plant->builder, &node);
}

static Access access_by_cost(Plant *plant, const Value *path, const char *prefix)
{
    GError **problem = &plant->builder->problem;
    g_autoptr(GHashTable) barred = g_hash_table_new(g_str_hash, g_str_equal);
    const Value *property = NULL;
    FOR_EACH_ELEMENT (property, path, "property") {
        const char *group = costed_group(problem, property, prefix);
        if (group && opentcs_cost_bars(property))
            g_hash_table_insert(barred, (char *)group, GINT_TO_POINTER(BARRED));
    }
    return access_of_groups(plant, barred, path->place);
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
    reverse.speed_limit = opentcs_reverse_speed(problem, path);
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
    model = as_object(&builder->problem, model, "model");
    g_autoptr(GPtrArray) groups = opentcs_groups(&builder->problem, model);
    g_autoptr(GArray) vehicles = g_array_new(false, false, sizeof(Vehicle));
    Plant plant = {builder, groups, vehicles};
    const Value *element = NULL;
    FOR_EACH_ELEMENT (element, model, "vehicle")
        if (!options->ignore_sizes)
            read_vehicle(&plant, element);
    FOR_EACH_ELEMENT (element, model, "point")
        read_point(&plant, element);
    FOR_EACH_ELEMENT (element, model, "path")
        read_path(&plant, element);
    FOR_EACH_ELEMENT (element, model, "location")
        read_location(builder, element);
}
