#include "client/replay/disagreements.h"

#include <math.h>

static void disagreement_free(void *data)
{
    Disagreement *disagreement = data;
    g_clear_pointer(&disagreement->planned, g_ptr_array_unref);
    enad_response_free(disagreement->explanation);
    g_free(disagreement);
}

void disagreements_init(Disagreements *disagreements)
{
    disagreements->list = g_ptr_array_new();
    disagreements->by_routes = g_hash_table_new_full(
        g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, disagreement_free);
}

void disagreements_clear(Disagreements *disagreements)
{
    g_ptr_array_unref(disagreements->list);
    g_hash_table_unref(disagreements->by_routes);
}

static void append_route(GByteArray *bytes, const GPtrArray *route)
{
    if (route)
        g_byte_array_append(bytes, (const uint8_t *)route->pdata, route->len * sizeof(char *));
}

static Disagreement *find_or_add(Disagreements *disagreements, const Trip *trip, GPtrArray *planned)
{
    GByteArray *routes = g_byte_array_new();
    append_route(routes, trip->nodes);
    append_route(routes, planned);
    g_autoptr(GBytes) key = g_byte_array_free_to_bytes(routes);
    Disagreement *disagreement = g_hash_table_lookup(disagreements->by_routes, key);
    if (disagreement)
        return disagreement;
    disagreement = g_new(Disagreement, 1);
    *disagreement =
        (Disagreement){.example = trip, .planned = planned ? g_ptr_array_ref(planned) : NULL};
    for (int i = 0; i < ROUTER_COUNT; i++)
        disagreement->agrees[i] = true;
    g_hash_table_insert(disagreements->by_routes, g_bytes_ref(key), disagreement);
    g_ptr_array_add(disagreements->list, disagreement);
    return disagreement;
}

static bool takes_driven_route(const Contest *contest, int router)
{
    const GPtrArray *planned = contest->plans[router].nodes;
    return planned && same_route(planned, contest->trip->nodes);
}

Disagreement *disagreements_add(Disagreements *disagreements, const Contest *contest)
{
    if (takes_driven_route(contest, ROUTER_ENAD))
        return NULL;
    const Trip *trip = contest->trip;
    const Plan *plan = &contest->plans[ROUTER_ENAD];
    Disagreement *disagreement = find_or_add(disagreements, trip, plan->nodes);
    for (int i = 0; i < ROUTER_COUNT; i++)
        disagreement->agrees[i] &= takes_driven_route(contest, i);
    disagreement->trips++;
    disagreement->planned_seconds_sum += plan->seconds;
    disagreement->timed_trips += trip->seconds >= 0;
    disagreement->driven_seconds_sum += fmax(trip->seconds, 0);
    matchup_add(&disagreement->judged, contest->judged_seconds[ROUTER_ENAD],
                contest->driven_judged_seconds);
    return disagreement;
}

unsigned disagreement_fork(const Disagreement *disagreement)
{
    const GPtrArray *planned = disagreement->planned;
    return planned ? shared_start(disagreement->example->nodes, planned) - 1 : 0;
}

/* Seconds at stake over all its trips, where no route counts as 0 seconds. */
static double seconds_at_stake(const Disagreement *disagreement)
{
    double planned = disagreement->planned_seconds_sum / (double)disagreement->trips;
    return fabs(disagreement->driven_seconds_sum - (double)disagreement->timed_trips * planned);
}

static size_t steps_at_stake(const Disagreement *disagreement)
{
    unsigned steps = disagreement->example->nodes->len - 1;
    return disagreement->trips * (steps - disagreement_fork(disagreement));
}

static int compare_stakes(const void *one, const void *other)
{
    const Disagreement *left = *(Disagreement *const *)one;
    const Disagreement *right = *(Disagreement *const *)other;
    double lead = seconds_at_stake(left) - seconds_at_stake(right);
    if (lead == 0)
        lead = (double)steps_at_stake(left) - (double)steps_at_stake(right);
    return COMPARE(0, lead);
}

void disagreements_keep_largest(Disagreements *disagreements, size_t count)
{
    g_ptr_array_sort(disagreements->list, compare_stakes);
    g_ptr_array_set_size(disagreements->list, (int)MIN(disagreements->list->len, count));
}
