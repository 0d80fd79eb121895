/* The Layout Interchange Format of the VDMA, version 1. */
#include "client/maps/readers/readers.h"

static GPtrArray *texts_of(GError **problem, const Value *list, const char *what)
{
    GPtrArray *texts = g_ptr_array_new();
    for (unsigned i = 0; i < item_count(list); i++)
        g_ptr_array_add(texts, (char *)as_text(problem, item_at(list, i), what));
    return texts;
}

static void permit_vehicle(MapBuilder *builder, Access *access, const Value *vehicle)
{
    GError **problem = &builder->problem;
    const char *type = need_text(problem, vehicle, "vehicleTypeId");
    if (!*type)
        fail_at(problem, vehicle->place, "vehicleTypeId is empty");
    const Value *loads = find_member(problem, vehicle, "loadRestriction");
    bool unloaded = !loads || need_flag(problem, loads, "unloaded");
    bool loaded = !loads || need_flag(problem, loads, "loaded");
    g_autoptr(GPtrArray) sets =
        texts_of(problem, find_list(problem, loads, "loadSetNames"), "a load set");
    if (unloaded && loaded && sets->len == 0) {
        builder_permit(builder, access, vehicle->place, type, ENAD__V1__LOAD__LOAD_UNSPECIFIED,
                       NULL);
        return;
    }
    if (unloaded)
        builder_permit(builder, access, vehicle->place, type, ENAD__V1__LOAD__LOAD_EMPTY, NULL);
    if (loaded)
        builder_permit(builder, access, vehicle->place, type, ENAD__V1__LOAD__LOAD_LOADED, sets);
}

/* A vehicle type that is not listed is forbidden. */
static Access read_access(MapBuilder *builder, const Value *vehicles, FilePlace place,
                          const char *kind, const char *name)
{
    Access access = NOBODY;
    for (unsigned i = 0; i < item_count(vehicles); i++)
        permit_vehicle(builder, &access, item_at(vehicles, i));
    if (access.count == 0)
        builder_warn(builder, place, "the %s '%s' admits no vehicle, so it is closed", kind, name);
    return access;
}

static void read_node(MapBuilder *builder, const Value *layout, const Value *item)
{
    GError **problem = &builder->problem;
    NodeSpec node = {.place = item->place, .has_position = true};
    node.name = need_text(problem, item, "nodeId");
    const Value *position = need_member(problem, item, "nodePosition");
    node.x = need_number(problem, position, "x");
    node.y = need_number(problem, position, "y");
    const char *level = find_text(problem, layout, "layoutLevelId");
    node.floor = *level ? level : find_text(problem, item, "mapId");
    node.map_id = *level ? find_text(problem, item, "mapId") : "";
    node.access = read_access(builder, need_list(problem, item, "vehicleTypeNodeProperties"),
                              item->place, "node", node.name);
    builder_add_node(builder, &node);
}

static void read_edge(MapBuilder *builder, G_GNUC_UNUSED const Value *layout, const Value *item)
{
    GError **problem = &builder->problem;
    EdgeSpec edge = {.place = item->place};
    edge.name = need_text(problem, item, "edgeId");
    edge.from = need_text(problem, item, "startNodeId");
    edge.to = need_text(problem, item, "endNodeId");
    const Value *vehicles = need_list(problem, item, "vehicleTypeEdgeProperties");
    edge.access = read_access(builder, vehicles, item->place, "edge", edge.name);
    for (unsigned i = 0; i < item_count(vehicles); i++) {
        double speed = find_number(problem, item_at(vehicles, i), "maxSpeed");
        if (speed != 0 && (edge.speed_limit == 0 || speed < edge.speed_limit))
            edge.speed_limit = speed;
    }
    builder_add_edge(builder, &edge);
}

static void read_station(MapBuilder *builder, G_GNUC_UNUSED const Value *layout, const Value *item)
{
    GError **problem = &builder->problem;
    g_autoptr(GPtrArray) nodes =
        texts_of(problem, need_list(problem, item, "interactionNodeIds"), "a node ID");
    builder_add_station(builder, need_text(problem, item, "stationId"), item->place, nodes);
}

static void read_from_all(MapBuilder *builder, const Value *layouts, const char *key,
                          void (*read)(MapBuilder *, const Value *layout, const Value *item))
{
    for (unsigned i = 0; i < item_count(layouts); i++) {
        const Value *layout = item_at(layouts, i);
        const Value *items = find_list(&builder->problem, layout, key);
        for (unsigned j = 0; !builder->problem && j < item_count(items); j++)
            read(builder, layout, item_at(items, j));
    }
}

void read_lif(MapBuilder *builder, Value *layouts, G_GNUC_UNUSED const MapOptions *options)
{
    layouts = as_list(&builder->problem, layouts, "layouts");
    read_from_all(builder, layouts, "nodes", read_node);
    read_from_all(builder, layouts, "edges", read_edge);
    read_from_all(builder, layouts, "stations", read_station);
}
