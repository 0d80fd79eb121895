#include "client/replay/arrivals.h"

/* A log's times are kept to this, so a trip that is no later is on time. */
static const double RESOLUTION_SECONDS = 0.001;

void arrivals_init(Arrivals *arrivals)
{
    *arrivals = (Arrivals){.median_errors = g_array_new(false, false, sizeof(double))};
    for (int i = 0; i < ROUTER_COUNT; i++)
        arrivals->errors[i] = g_array_new(false, false, sizeof(double));
}

void arrivals_clear(Arrivals *arrivals)
{
    g_array_unref(arrivals->median_errors);
    for (int i = 0; i < ROUTER_COUNT; i++)
        g_array_unref(arrivals->errors[i]);
}

static void add_error(GArray *errors, double predicted, const Trip *trip)
{
    double error = predicted - trip->seconds;
    g_array_append_val(errors, error);
}

void arrivals_add(Arrivals *arrivals, const Roads *roads, const Trip *trip,
                  const Enad__V1__EstimateRouteResponse *estimate)
{
    if (trip->seconds <= 0 || estimate->no_route || estimate->guessed_steps)
        return;
    double seconds[ROUTER_COUNT] = {[ROUTER_ENAD] = estimate->expected_seconds};
    for (unsigned step = 1; step < trip->nodes->len; step++) {
        const Road *road =
            roads_find(roads, trip->nodes->pdata[step - 1], trip->nodes->pdata[step]);
        if (!road || !road->timed_traversals)
            return;
        for (Router router = ROUTER_ENAD + 1; router < ROUTER_COUNT; router++)
            seconds[router] += baseline_seconds(roads, router, trip, road);
    }
    for (int i = 0; i < ROUTER_COUNT; i++)
        add_error(arrivals->errors[i], seconds[i], trip);
    add_error(arrivals->median_errors, estimate->median_seconds, trip);
    arrivals->within_median += trip->seconds < estimate->median_seconds + RESOLUTION_SECONDS;
    arrivals->within_p90 += trip->seconds < estimate->p90_seconds + RESOLUTION_SECONDS;
}
