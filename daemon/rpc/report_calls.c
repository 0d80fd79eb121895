/* The site report. */
#include "daemon/report/report.h"
#include "daemon/rpc/calls.h"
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
