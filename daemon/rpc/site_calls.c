/* Calls that describe the site: node attributes, the arena, the map and the time zone. */
#include "daemon/plan/edge_list.h"
#include "daemon/plan/near_names.h"
#include "daemon/rpc/calls.h"
#include "daemon/writer/site/aliases.h"
#include "daemon/writer/site/arena.h"
#include "daemon/writer/site/node_attributes.h"
#include "daemon/writer/site/stored_map.h"
#include "daemon/writer/site/time_zone.h"
#include "proto/contract.h"

enum {
    MAX_UNKNOWN_NODES = 16
};

static bool check_attributes(const char *field, Enad__V1__NodeAttribute **list, size_t count,
                             GError **error)
{
    for (size_t i = 0; i < count; i++) {
        if (!check_attribute(list[i], error)) {
            g_prefix_error(error, "%s[%zu]: ", field, i);
            return false;
        }
    }
    return check_count(field, count, MAX_BATCH_EPISODES, error);
}

static bool check_set_attributes(struct call *call, GError **error)
{
    const Enad__V1__SetNodeAttributesRequest *request = call->request;
    return check_attributes("set", request->set, request->n_set, error) &&
           check_attributes("remove", request->remove, request->n_remove, error);
}

static bool store_attributes(struct call *call, struct writer *writer, GError **error)
{
    return node_attributes_set(writer, call->request, error);
}

static bool warn_of_unknown_nodes(struct call *call, const struct workspace *workspace)
{
    const Enad__V1__SetNodeAttributesRequest *request = call->request;
    Enad__V1__SetNodeAttributesResponse *result = call->result;
    result->unknown_nodes = POOL_ARRAY(&call->pool, Enad__V1__UnknownNode *, MAX_UNKNOWN_NODES);
    for (size_t i = 0; i < request->n_set && result->n_unknown_nodes < MAX_UNKNOWN_NODES; i++)
        if (memory_find_node(workspace->memory, request->set[i]->node) == NOWHERE)
            result->unknown_nodes[result->n_unknown_nodes++] =
                suggest_near_names(workspace->memory, request->set[i]->node, &call->pool);
    return true;
}

const struct call_type CALL_SET_NODE_ATTRIBUTES = {
    .role = ROLE(OPERATOR),
    .grows = true,
    .check = check_set_attributes,
    .store = store_attributes,
    .read = warn_of_unknown_nodes,
    .needs_worker = true,
    .writes = true,
};

static bool check_list_attributes(struct call *call, GError **error)
{
    const Enad__V1__ListNodeAttributesRequest *request = call->request;
    return check_page(call, 0, request->page_token, error);
}

static bool fetch_attributes(struct call *call, struct writer *writer, G_GNUC_UNUSED GError **error)
{
    node_attributes_list(writer, call->page_start, &call->pool, call->result);
    return true;
}

const struct call_type CALL_LIST_NODE_ATTRIBUTES = {
    .role = ROLE(ROBOT), .check = check_list_attributes, .store = fetch_attributes};

static bool store_arena(struct call *call, struct writer *writer, GError **error)
{
    const Enad__V1__DefineArenaRequest *request = call->request;
    Enad__V1__DefineArenaResponse *result = call->result;
    if (!request->arena)
        return FAIL(error, INVALID_ARGUMENT, "arena is missing");
    if (!arena_define(writer, request->arena, error))
        return false;
    result->arena = pool_copy(&call->pool, &writer->working.site.space->definition->base);
    return true;
}

const struct call_type CALL_DEFINE_ARENA = {
    .role = ROLE(ADMIN), .grows = true, .store = store_arena, .writes = true};

static bool show_arena(struct call *call, const struct workspace *workspace)
{
    Enad__V1__GetArenaResponse *result = call->result;
    if (workspace->memory->site.space)
        result->arena = workspace->memory->site.space->definition;
    else
        (void)FAIL(workspace->error, NOT_FOUND, "no arena has been defined");
    return true;
}

const struct call_type CALL_GET_ARENA = {.role = ROLE(ROBOT), .read = show_arena};

static bool store_map(struct call *call, struct writer *writer, GError **error)
{
    const Enad__V1__LoadMapRequest *request = call->request;
    if (!request->map)
        return FAIL(error, INVALID_ARGUMENT, "map is missing");
    for (size_t i = 0; i < request->n_same_places; i++)
        if (!check_text("an old name in same_places", request->same_places[i]->node, MAX_NAME_BYTES,
                        error) ||
            !check_name("a new name in same_places", request->same_places[i]->new_name, error))
            return false;
    return stored_map_replace(writer, request, &call->pool, call->result, error);
}

const struct call_type CALL_LOAD_MAP = {
    .role = ROLE(ADMIN), .grows = true, .store = store_map, .writes = true, .renames = true};

static bool show_map(struct call *call, const struct workspace *workspace)
{
    Enad__V1__GetMapResponse *result = call->result;
    if (workspace->memory->site.map)
        result->map = workspace->memory->site.map->definition;
    else
        (void)FAIL(workspace->error, NOT_FOUND, "no map has been loaded");
    return true;
}

const struct call_type CALL_GET_MAP = {.role = ROLE(ROBOT), .read = show_map};

static bool check_edge_listing(struct call *call, GError **error)
{
    const Enad__V1__ListEdgesRequest *request = call->request;
    return check_page(call, 0, request->page_token, error) &&
           check_context(request->context, error);
}

static bool read_edge_listing(struct call *call, const struct workspace *workspace)
{
    const Enad__V1__ListEdgesRequest *request = call->request;
    return list_edges(workspace, request->context, call->page_start, call->result);
}

const struct call_type CALL_LIST_EDGES = {.role = ROLE(ROBOT),
                                          .check = check_edge_listing,
                                          .read = read_edge_listing,
                                          .needs_worker = true};

static bool check_rename_node(struct call *call, GError **error)
{
    return check_renaming(call->request, error);
}

static bool store_renaming(struct call *call, struct writer *writer, GError **error)
{
    return aliases_rename(writer, call->request, error);
}

const struct call_type CALL_RENAME_NODE = {
    .role = ROLE(ADMIN), .check = check_rename_node, .store = store_renaming, .renames = true};

static bool store_time_zone(struct call *call, struct writer *writer, GError **error)
{
    const Enad__V1__SetTimeZoneRequest *request = call->request;
    return check_name("name", request->name, error) &&
           time_zone_define(writer, request->name, error);
}

const struct call_type CALL_SET_TIME_ZONE = {
    .role = ROLE(ADMIN), .store = store_time_zone, .writes = true};
