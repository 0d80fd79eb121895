/* The site report, and the preview of an inhibition. */
#include "daemon/report/preview.h"
#include "daemon/report/report.h"
#include "daemon/rpc/calls.h"
#include "daemon/writer/inhibitions/inhibitions.h"
#include "proto/contract.h"

static bool check_report(struct call *call, GError **error)
{
    const Enad__V1__GetReportRequest *request = call->request;
    if (*request->to_node && !*request->node)
        return FAIL(error, INVALID_ARGUMENT, "to_node needs a node");
    return check_context(request->context, error) && check_context(request->baseline, error) &&
           check_range("period_seconds", request->period_seconds, 0, MAX_TTL_SECONDS, error) &&
           check_count("max_rows", request->max_rows, MAX_REPORT_ROWS, error) &&
           check_count("max_episodes", request->max_episodes, MAX_REPORT_EPISODES, error) &&
           check_text("node", request->node, MAX_NAME_BYTES, error) &&
           check_text("to_node", request->to_node, MAX_NAME_BYTES, error);
}

static bool read_report(struct call *call, const struct workspace *workspace)
{
    return write_report(workspace, call->request, call->result);
}

const struct call_type CALL_GET_REPORT = {
    .role = ROLE(OPERATOR), .check = check_report, .read = read_report, .slow = true};

static bool check_preview(struct call *call, GError **error)
{
    const Enad__V1__PreviewInhibitionRequest *request = call->request;
    if (!request->inhibition)
        return FAIL(error, INVALID_ARGUMENT, "inhibition is missing");
    return check_inhibit_request(request->inhibition, error) &&
           check_context(request->context, error) &&
           check_departure(0, "", request->vehicle, error) &&
           check_count("max_rows", request->max_rows, MAX_REPORT_ROWS, error);
}

static bool read_preview(struct call *call, const struct workspace *workspace)
{
    const Enad__V1__PreviewInhibitionRequest *request = call->request;
    Enad__V1__PreviewInhibitionResponse *result = call->result;
    Enad__V1__InhibitNodeResponse warnings = ENAD__V1__INHIBIT_NODE_RESPONSE__INIT;
    if (!warn_of_unknown_place(workspace, request->inhibition, &warnings))
        return false;
    result->unknown_node = warnings.unknown_node;
    result->unknown_edge = warnings.unknown_edge;
    struct inhibition draft = inhibitions_draft(request->inhibition, 0, "", &call->pool);
    draft.record->scope = NULL;
    g_autoptr(GPtrArray) stand_ins = inhibitions_new_array();
    if (!inhibitions_add_early(&draft, call->memory, stand_ins, workspace->error))
        return false;
    struct memory *closed = memory_with_inhibitions(call->memory, stand_ins);
    bool is_done = preview_inhibition(workspace, closed, request, result);
    memory_unref(closed);
    return is_done;
}

const struct call_type CALL_PREVIEW_INHIBITION = {
    .role = ROLE(OPERATOR), .check = check_preview, .read = read_preview, .slow = true};
