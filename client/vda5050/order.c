#include "client/vda5050/order.h"

#include "client/formats/documents/fields.h"
#include "client/formats/files/json_writer.h"
#include "client/vda5050/vda_state.h"

typedef struct {
    yajl_gen json;
    const OrderHead *head;
    const OrderShape *shape;
    const MappedRoute *route;
    bool is_version_3;
} OrderWriter;

bool is_order_version(const char *text)
{
    return g_regex_match_simple("^[23]\\.\\d+\\.\\d+\\z", text, G_REGEX_RAW, 0);
}

char *unnamed_edge_id(const char *from, const char *to)
{
    return g_strconcat(from, "..", to, NULL);
}

static uint32_t need_counter(GError **problem, const Value *object, const char *key)
{
    double value = need_number(problem, object, key);
    if (value >= 0 && value < UINT32_MAX && value == (uint32_t)value)
        return (uint32_t)value;
    fail_at(problem, object->place, "%s is not a whole number below %u", key, UINT32_MAX);
    return 0;
}

static const Value *find_decision_point(GError **problem, const Value *message)
{
    const Value *nodes = need_list(problem, message, "nodes");
    unsigned released = 0;
    while (released < item_count(nodes) && need_flag(problem, item_at(nodes, released), "released"))
        released++;
    if (released == 0)
        fail_at(problem, message->place, "the order has no released node");
    return released ? item_at(nodes, released - 1) : message;
}

bool order_head_after(const Value *message, OrderHead *head, GError **error)
{
    GError *problem = NULL;
    const Value *node = head->decision_point = find_decision_point(&problem, message);
    head->version = need_text(&problem, message, "version");
    if (!is_order_version(head->version))
        fail_at(&problem, message->place, "the version '%s' is not 2.x.y or 3.x.y", head->version);
    head->manufacturer = need_text(&problem, message, "manufacturer");
    head->serial = need_text(&problem, message, "serialNumber");
    head->order_id = need_text(&problem, message, "orderId");
    head->header_id = need_counter(&problem, message, "headerId") + 1;
    head->update_id = need_counter(&problem, message, "orderUpdateId") + 1;
    head->zone_set = find_member(&problem, message, "zoneSetId");
    head->decision_node = need_text(&problem, node, "nodeId");
    head->first_sequence = need_counter(&problem, node, "sequenceId");
    head->map_id = find_text(&problem, find_member(&problem, node, "nodePosition"), "mapId");
    if (problem)
        g_propagate_error(error, problem);
    return !problem;
}

static void put_text(yajl_gen json, const char *key, const char *text)
{
    json_string(json, key);
    json_string(json, text);
}

static void put_number(yajl_gen json, const char *key, double number)
{
    json_string(json, key);
    json_double(json, number);
}

/* Opens a node or an edge. `offset` counts both, from the message's first node. */
static void open_part(const OrderWriter *writer, const char *id_key, const char *id, size_t offset)
{
    yajl_gen json = writer->json;
    yajl_gen_map_open(json);
    put_text(json, id_key, id);
    put_number(json, "sequenceId", (double)(writer->head->first_sequence + offset));
    json_string(json, "released");
    yajl_gen_bool(json, offset <= writer->shape->base * NODE_STRIDE);
    json_string(json, "actions");
    json_strings(json, NULL, 0);
}

static void write_deviation(const OrderWriter *writer)
{
    yajl_gen json = writer->json;
    json_string(json, "allowedDeviationXY");
    if (!writer->is_version_3) {
        json_double(json, writer->shape->deviation);
        return;
    }
    yajl_gen_map_open(json);
    put_number(json, "a", writer->shape->deviation);
    put_number(json, "b", writer->shape->deviation);
    put_number(json, "theta", 0);
    yajl_gen_map_close(json);
}

static const char *node_id(const OrderWriter *writer, size_t index)
{
    return index == 0 && writer->head->decision_node ? writer->head->decision_node
                                                     : writer->route->stops[index].name;
}

static void write_node(const OrderWriter *writer, size_t index)
{
    yajl_gen json = writer->json;
    const MapNode *node = writer->route->stops[index].node;
    open_part(writer, "nodeId", node_id(writer, index), index * NODE_STRIDE);
    if (node && node->position) {
        json_string(json, "nodePosition");
        yajl_gen_map_open(json);
        put_number(json, "x", node->position->x);
        put_number(json, "y", node->position->y);
        const char *map_id = *node->map_id ? node->map_id : node->floor;
        put_text(json, "mapId", *map_id ? map_id : writer->head->map_id);
        if (writer->shape->deviation > 0)
            write_deviation(writer);
        yajl_gen_map_close(json);
    }
    yajl_gen_map_close(json);
}

/* The edge that leads to the stop of this index. */
static void write_edge(const OrderWriter *writer, size_t index)
{
    yajl_gen json = writer->json;
    const RouteStop *end = &writer->route->stops[index];
    const char *from = node_id(writer, index - 1);
    g_autofree char *id = end->action ? g_strdup(end->action) : unnamed_edge_id(from, end->name);
    open_part(writer, "edgeId", id, index * NODE_STRIDE - 1);
    if (!writer->is_version_3) {
        put_text(json, "startNodeId", from);
        put_text(json, "endNodeId", end->name);
    }
    if (end->speed_limit > 0)
        put_number(json, writer->is_version_3 ? "maximumSpeed" : "maxSpeed", end->speed_limit);
    yajl_gen_map_close(json);
}

static void write_head(yajl_gen json, const OrderHead *head)
{
    g_autoptr(GDateTime) now = g_date_time_new_now_utc();
    g_autofree char *second = g_date_time_format(now, "%FT%T");
    g_autofree char *timestamp =
        g_strdup_printf("%s.%03dZ", second, g_date_time_get_microsecond(now) / 1000);
    put_number(json, "headerId", head->header_id);
    put_text(json, "timestamp", timestamp);
    put_text(json, "version", head->version);
    put_text(json, "manufacturer", head->manufacturer);
    put_text(json, "serialNumber", head->serial);
    put_text(json, "orderId", head->order_id);
    put_number(json, "orderUpdateId", head->update_id);
    if (head->zone_set) {
        json_string(json, "zoneSetId");
        write_json_value(json, head->zone_set);
    }
}

void write_order(yajl_gen json, const OrderHead *head, const OrderShape *shape,
                 const MappedRoute *route)
{
    const OrderWriter writer = {json, head, shape, route, *head->version == '3'};
    size_t edges = MIN(route->count - 1, shape->base + shape->horizon);
    yajl_gen_map_open(json);
    write_head(json, head);
    json_string(json, "nodes");
    yajl_gen_array_open(json);
    if (head->decision_point)
        write_json_value(json, head->decision_point);
    for (size_t i = head->decision_point ? 1 : 0; i <= edges; i++)
        write_node(&writer, i);
    yajl_gen_array_close(json);
    json_string(json, "edges");
    yajl_gen_array_open(json);
    for (size_t i = 1; i <= edges; i++)
        write_edge(&writer, i);
    yajl_gen_array_close(json);
    yajl_gen_map_close(json);
}
