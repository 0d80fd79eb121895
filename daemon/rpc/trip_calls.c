/* Listing the trips under way. */
#include "daemon/plan/trips/trip_list.h"
#include "daemon/rpc/calls.h"
#include "proto/contract.h"

static bool check_listing(struct call *call, GError **error)
{
    const Enad__V1__ListTripsRequest *request = call->request;
    return check_date("at_us", request->at_us, error) &&
           check_text("robot", request->robot, MAX_NAME_BYTES, error) &&
           check_page(call, 0, request->page_token, error);
}

static bool read_trips(struct call *call, const struct workspace *workspace)
{
    trip_list_fill(workspace, call->request, call->page_start, call->result);
    return true;
}

const struct call_type CALL_LIST_TRIPS = {
    .role = ROLE(ROBOT), .check = check_listing, .read = read_trips, .needs_worker = true};
