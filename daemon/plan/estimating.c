#include "daemon/plan/estimating.h"

#include "daemon/plan/trips/trips.h"

static struct traffic read_traffic(const struct query *query)
{
    const struct workspace *workspace = query->workspace;
    int64_t depart_us = query->request->depart_us ? query->request->depart_us : workspace->now_us;
    g_autoptr(GPtrArray) trips = trips_list(workspace->trips, depart_us);
    struct trip *own = trips_find(workspace->trips, query->request->robot, depart_us);
    struct traffic traffic =
        traffic_new(trips, own, depart_us, query->memory->topology, query->pool);
    g_clear_pointer(&own, trip_unref);
    return traffic;
}

bool estimating_open(struct estimating *estimating, const struct workspace *workspace,
                     Enad__V1__PlanStepRequest *request)
{
    request->node = request->goals[0];
    request->rule = ENAD__V1__RULE__RULE_GUIDED;
    request->dry_run = true;
    *estimating = (struct estimating){.response = ENAD__V1__PLAN_STEP_RESPONSE__INIT};
    if (!query_open(&estimating->query, workspace, request, &estimating->response))
        return false;
    if (!estimating->query.costs.knowledge.counts_trips)
        return true;
    if (workspace_is_on_loop(workspace))
        return false;
    estimating->traffic = read_traffic(&estimating->query);
    return true;
}

double estimating_wait(const struct estimating *estimating, const struct network *network,
                       struct ids moves)
{
    if (!estimating->traffic.firsts)
        return 0;
    g_autoptr(GArray) delays = g_array_new(false, false, sizeof(struct delay));
    struct waits waits = {&estimating->traffic, .knowledge = &estimating->query.costs.knowledge};
    return waits_along(&waits, network, moves, delays);
}
