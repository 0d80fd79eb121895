/* Inhibit, renew, release, list and watch. */
#include "daemon/plan/near_names.h"
#include "daemon/rpc/calls.h"
#include "daemon/writer/inhibitions/inhibitions.h"
#include "proto/contract.h"

bool check_inhibit_request(const Enad__V1__InhibitNodeRequest *request, GError **error)
{
    Enad__V1__Inhibition record = inhibitions_from_request(request);
    return check_inhibition(&record, error) &&
           check_range("ttl_seconds", request->ttl_seconds, 0, MAX_TTL_SECONDS, error);
}

static bool check_inhibit(struct call *call, GError **error)
{
    return check_inhibit_request(call->request, error);
}

static void draft_inhibition(struct call *call)
{
    struct store *store = call->service->store;
    call->inhibition =
        inhibitions_draft(call->request, store_new_inhibition_id(store), call->caller, &call->pool);
    call->early = inhibitions_new_array();
    struct memory *memory = store_stored_memory(store);
    /* Its names mean what they do now, whichever map the writer has by its turn. */
    if (inhibitions_add_early(&call->inhibition, memory, call->early, NULL) && !call->awaits_names)
        call->inhibition.record = ((struct inhibition *)call->early->pdata[0])->record;
    memory_unref(memory);
}

static bool retract(const struct call *call, struct writer *writer)
{
    inhibitions_retract(writer, call->early);
    return false;
}

static bool store_inhibition(struct call *call, struct writer *writer, GError **error)
{
    return inhibitions_add(writer, &call->inhibition, call->result, error) || retract(call, writer);
}

static bool has_edge(const struct memory *memory, const Enad__V1__InhibitNodeRequest *request)
{
    g_autoptr(GArray) nodes = id_array_new();
    g_autoptr(GArray) ends = id_array_new();
    memory_find_place(memory, request->node, nodes);
    memory_find_place(memory, request->to_node, ends);
    id_array_make_set(ends);
    FOR_EACH_ID (node, ids_of(nodes)) {
        uint32_t named = memory_find_action(memory, node, request->action);
        FOR_EACH_ID (action, actions_at(memory->topology, node))
            FOR_EACH_ID (move, moves_of(memory->topology, action))
                if ((!*request->action || action == named) &&
                    (!*request->to_node ||
                     id_set_has(ids_of(ends), memory->topology->moves[move].to)))
                    return true;
    }
    return false;
}

bool warn_of_unknown_place(const struct workspace *workspace,
                           const Enad__V1__InhibitNodeRequest *request,
                           Enad__V1__InhibitNodeResponse *result)
{
    char *names[] = {request->node, request->to_node};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        if (*names[i] && !memory_find_place(workspace->memory, names[i], NULL)) {
            if (workspace_is_on_loop(workspace))
                return false;
            result->unknown_node = suggest_near_names(workspace->memory, names[i], workspace->pool);
            return true;
        }
    }
    result->unknown_edge =
        (*request->to_node || *request->action) && !has_edge(workspace->memory, request);
    return true;
}

static bool warn_if_unknown(struct call *call, const struct workspace *workspace)
{
    return warn_of_unknown_place(workspace, call->request, call->result);
}

const struct call_type CALL_INHIBIT_NODE = {
    .role = ROLE(ROBOT),
    .check = check_inhibit,
    .arrive = draft_inhibition,
    .store = store_inhibition,
    .read = warn_if_unknown,
    .writes = true,
};

static bool may_change(const struct call *call, const Enad__V1__Inhibition *record)
{
    return call->role >= ROLE(OPERATOR) || g_str_equal(record->author, call->caller);
}

static bool check_authority(const struct call *call, const struct writer *writer, uint64_t id,
                            GError **error)
{
    const struct inhibition *inhibition = inhibitions_find(writer, id);
    if (!inhibition || may_change(call, inhibition->record))
        return true;
    return FAIL(error, PERMISSION_DENIED, "a robot may change only its own inhibitions");
}

static bool store_release(struct call *call, struct writer *writer, GError **error)
{
    const Enad__V1__ReleaseRequest *request = call->request;
    return check_authority(call, writer, request->inhibition_id, error) &&
           inhibitions_release(writer, request->inhibition_id, &call->pool, call->result, error);
}

const struct call_type CALL_RELEASE = {.role = ROLE(ROBOT), .store = store_release, .writes = true};

static bool list_inhibitions(struct call *call, const struct workspace *workspace)
{
    Enad__V1__ListInhibitionsResponse *result = call->result;
    result->inhibitions =
        closures_list(workspace->memory->closures, &call->pool, &result->n_inhibitions);
    return true;
}

const struct call_type CALL_LIST_INHIBITIONS = {.role = ROLE(ROBOT), .read = list_inhibitions};

static bool check_renewal(struct call *call, GError **error)
{
    const Enad__V1__RenewRequest *request = call->request;
    return check_range("ttl_seconds", request->ttl_seconds, 0, MAX_TTL_SECONDS, error);
}

static void draft_renewal(struct call *call)
{
    const Enad__V1__RenewRequest *request = call->request;
    call->early = inhibitions_new_array();
    struct memory *memory = store_memory(call->service->store);
    for (uint32_t i = 0; i < memory->closures->count; i++) {
        const Enad__V1__Inhibition *record = memory->closures->at[i].record;
        if (record->id == request->inhibition_id && may_change(call, record))
            inhibitions_renew_early(record, request->ttl_seconds, memory, call->early);
    }
    memory_unref(memory);
}

static bool store_renewal(struct call *call, struct writer *writer, GError **error)
{
    const Enad__V1__RenewRequest *request = call->request;
    return check_authority(call, writer, request->inhibition_id, error) &&
           (inhibitions_renew(writer, call->request, call->result, error) || retract(call, writer));
}

const struct call_type CALL_RENEW = {
    .role = ROLE(ROBOT),
    .check = check_renewal,
    .arrive = draft_renewal,
    .store = store_renewal,
    .writes = true,
};

static bool report_inhibitions(struct call *call, const struct workspace *workspace)
{
    Enad__V1__WatchInhibitionsResponse *result = call->result;
    result->inhibitions =
        closures_list(workspace->memory->closures, &call->pool, &result->n_inhibitions);
    result->memory_version = workspace->memory->version.number;
    return true;
}

const struct call_type CALL_WATCH_INHIBITIONS = {
    .role = ROLE(ROBOT), .read = report_inhibitions, .watches = true};
