/* Finding and explaining past decisions. */
#include "daemon/plan/explain.h"
#include "daemon/rpc/calls.h"
#include "proto/contract.h"

enum {
    DEFAULT_CONTRIBUTORS = 1000,
    DEFAULT_DECISIONS = 100,
    MAX_DECISIONS = 1000,
};

static bool check_explain(struct call *call, GError **error)
{
    const Enad__V1__ExplainRequest *request = call->request;
    return check_page(call, request->page_size, request->page_token, error);
}

static bool fetch_decision(struct call *call, struct writer *writer, GError **error)
{
    const Enad__V1__ExplainRequest *request = call->request;
    return decisions_read(writer, request->decision_id, &call->pool, &call->past, error);
}

static bool read_explain(struct call *call, const struct workspace *workspace)
{
    const Enad__V1__ExplainRequest *request = call->request;
    Enad__V1__ExplainResponse *result = call->result;
    result->decision = call->past.decision;
    result->inhibitions = closures_list(call->past.closures, &call->pool, &result->n_inhibitions);
    explain_page(workspace, &call->past.basis, call->page_start,
                 request->page_size ? request->page_size : DEFAULT_CONTRIBUTORS, result);
    return true;
}

const struct call_type CALL_EXPLAIN = {
    .role = ROLE(ROBOT),
    .check = check_explain,
    .store = fetch_decision,
    .read = read_explain,
    .needs_worker = true,
    .reads_decisions = true,
};

static bool check_search(struct call *call, GError **error)
{
    const Enad__V1__ListDecisionsRequest *request = call->request;
    return check_text("robot", request->robot, MAX_NAME_BYTES, error) &&
           check_text("node", request->node, MAX_NAME_BYTES, error) &&
           check_date("since_us", request->since_us, error) &&
           check_date("before_us", request->before_us, error) &&
           check_count("page_size", request->page_size, MAX_DECISIONS, error) &&
           check_page(call, 0, request->page_token, error);
}

static bool search(struct call *call, struct writer *writer, G_GNUC_UNUSED GError **error)
{
    const Enad__V1__ListDecisionsRequest *request = call->request;
    Enad__V1__ListDecisionsResponse *result = call->result;
    struct decision_search search = decision_search_begin(
        writer->memory, request, call->page_start,
        request->page_size ? request->page_size : DEFAULT_DECISIONS, &call->pool);
    if (decisions_search(writer, &search))
        result->next_page_token = pool_printf(&call->pool, "%" G_GUINT64_FORMAT, search.below);
    result->decisions = search.found;
    result->n_decisions = search.count;
    return true;
}

const struct call_type CALL_LIST_DECISIONS = {
    .role = ROLE(ROBOT), .check = check_search, .store = search, .reads_decisions = true};
