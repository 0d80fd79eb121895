/* Inhibit, release and list. */
#include "daemon/planner/near_names.h"
#include "daemon/rpc/calls.h"
#include "proto/contract.h"
#include "storage/inhibitions.h"

static bool check_inhibit(struct call *call, GError **error)
{
    const Enad__V1__InhibitNodeRequest *request = call->request;
    if (request->region && *request->node)
        return FAIL(error, INVALID_ARGUMENT, "give a node or a region, not both");
    return (request->region ? check_region("region", request->region, error)
                            : check_name("node", request->node, error)) &&
           check_range("ttl_seconds", request->ttl_seconds, 0, MAX_TTL_SECONDS, error) &&
           check_text("reason", request->reason, MAX_REASON_BYTES, error);
}

static bool store_inhibition(struct call *call, struct database *database, GError **error)
{
    return inhibitions_add(database, call->request, call->result, error);
}

static bool warn_if_unknown(struct call *call, const struct workspace *workspace)
{
    const Enad__V1__InhibitNodeRequest *request = call->request;
    Enad__V1__InhibitNodeResponse *result = call->result;
    if (request->region || memory_find_node(workspace->memory, request->node) != NOWHERE)
        return true;
    result->unknown_node = suggest_near_names(workspace, request->node);
    return result->unknown_node;
}

const struct call_type CALL_INHIBIT_NODE = {
    .check = check_inhibit,
    .store = store_inhibition,
    .think = warn_if_unknown,
    .writes = true,
};

static bool store_release(struct call *call, struct database *database, GError **error)
{
    const Enad__V1__ReleaseRequest *request = call->request;
    return inhibitions_release(database, request->inhibition_id, &call->arena, call->result, error);
}

const struct call_type CALL_RELEASE = {.store = store_release, .writes = true};

static bool list_inhibitions(struct call *call, const struct workspace *workspace)
{
    Enad__V1__ListInhibitionsResponse *result = call->result;
    result->inhibitions =
        closures_list(workspace->memory->closures, &call->arena, &result->n_inhibitions);
    return true;
}

const struct call_type CALL_LIST_INHIBITIONS = {.think = list_inhibitions};
