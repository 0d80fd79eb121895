/* The calls that give times alone. */
#include "daemon/plan/matrix.h"
#include "daemon/plan/route_estimate.h"
#include "daemon/rpc/calls.h"
#include "proto/contract.h"

enum {
    MAX_MATRIX_SIDE = 1024,
    /* So that the reply stays within the 4 MiB that gRPC clients accept by default. */
    MAX_MATRIX_CELLS = 65536,
    /* With so few goals and cells, a matrix is no more work than a tour. */
    MAX_BRIEF_GOALS = 8,
    MAX_BRIEF_CELLS = 1024,
};

static bool check_places(const char *what, char **names, size_t count, size_t most, GError **error)
{
    return count ? check_names(what, names, count, most, error)
                 : FAIL(error, INVALID_ARGUMENT, "%s is empty", what);
}

static bool check_route_actions(const Enad__V1__EstimateRouteRequest *request, GError **error)
{
    bool valid = request->n_actions == 0 || request->n_actions == request->n_nodes - 1 ||
                 FAIL(error, INVALID_ARGUMENT, "there are %zu actions for %zu steps",
                      request->n_actions, request->n_nodes - 1);
    for (size_t i = 0; i < request->n_actions && valid; i++)
        valid = check_text("an entry of actions", request->actions[i], MAX_NAME_BYTES, error);
    return valid;
}

static bool check_route(struct call *call, GError **error)
{
    const Enad__V1__EstimateRouteRequest *request = call->request;
    return check_places("nodes", request->nodes, request->n_nodes, MAX_LIST_ENTRIES, error) &&
           check_route_actions(request, error) && check_context(request->context, error) &&
           check_departure(request->depart_us, request->robot, request->vehicle, error);
}

static bool read_route(struct call *call, const struct workspace *workspace)
{
    return estimate_route(workspace, call->request, call->result);
}

const struct call_type CALL_ESTIMATE_ROUTE = {
    .role = ROLE(ROBOT), .check = check_route, .read = read_route};

static bool check_matrix(struct call *call, GError **error)
{
    const Enad__V1__EstimateMatrixRequest *request = call->request;
    size_t cells = request->n_starts * request->n_goals;
    call->is_brief = request->n_goals <= MAX_BRIEF_GOALS && cells <= MAX_BRIEF_CELLS;
    return check_places("starts", request->starts, request->n_starts, MAX_MATRIX_SIDE, error) &&
           check_places("goals", request->goals, request->n_goals, MAX_MATRIX_SIDE, error) &&
           check_count("the matrix", cells, MAX_MATRIX_CELLS, error) &&
           check_context(request->context, error) &&
           check_departure(request->depart_us, request->robot, request->vehicle, error) &&
           check_names("avoid", request->avoid, request->n_avoid, MAX_LIST_ENTRIES, error) &&
           check_ceilings(request->ceilings, request->n_ceilings, error);
}

static bool read_matrix(struct call *call, const struct workspace *workspace)
{
    return estimate_matrix(workspace, call->request, call->result);
}

const struct call_type CALL_ESTIMATE_MATRIX = {
    .role = ROLE(ROBOT), .check = check_matrix, .read = read_matrix, .slow = true};
