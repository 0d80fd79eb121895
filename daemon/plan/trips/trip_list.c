#include "daemon/plan/trips/trip_list.h"

#include "daemon/plan/trips/trips.h"

enum {
    /* With one more trip of the longest kind, a page still fits in a frame. */
    PAGE_STEPS = 4096
};

static int compare_serials(const void *left, const void *right)
{
    return compare_u64(&(*(struct trip *const *)left)->serial,
                       &(*(struct trip *const *)right)->serial);
}

static bool is_in_use(const struct topology *topology, uint32_t move)
{
    uint32_t action = topology->moves[move].action;
    FOR_EACH_ID (each, action ? moves_of(topology, action) : (struct ids){0})
        if (each == move)
            return true;
    return false;
}

static Enad__V1__Trip *describe_trip(const struct workspace *workspace, const struct trip *trip)
{
    const struct memory *memory = workspace->memory;
    const struct topology *topology = memory->topology;
    uint32_t goal = canonical_node(topology, trip->goal);
    Enad__V1__Trip *described = NEW_MESSAGE(workspace->pool, Trip, trip);
    described->robot = pool_strdup(workspace->pool, trip->robot);
    described->goal = topology->known_nodes[goal] ? node_name(memory, goal) : "";
    described->due_us = trip->due_us;
    described->began_us = trip->began_us;
    described->asked_us = trip->asked_us;
    described->trial = trip->trial_price > 0;
    described->route = POOL_ARRAY(workspace->pool, Enad__V1__TripStep *, trip->steps->len);
    FOR_EACH_ELEMENT (const struct trip_step, kept, trip->steps) {
        uint32_t move = trip_step_move(topology, kept);
        if (!is_in_use(topology, move))
            break;
        Enad__V1__TripStep *step = NEW_MESSAGE(workspace->pool, TripStep, trip_step);
        step->node = node_name(memory, move_origin(topology, move));
        step->action = action_name(memory, topology->moves[move].action);
        step->next_node = node_name(memory, topology->moves[move].to);
        step->due_us = kept->due_us;
        described->route[described->n_route++] = step;
    }
    return described;
}

void trip_list_fill(const struct workspace *workspace, const Enad__V1__ListTripsRequest *request,
                    uint64_t first, Enad__V1__ListTripsResponse *response)
{
    g_autoptr(GPtrArray) trips =
        trips_list(workspace->trips, request->at_us ? request->at_us : workspace->now_us);
    g_ptr_array_sort(trips, compare_serials);
    response->trips = POOL_ARRAY(workspace->pool, Enad__V1__Trip *, trips->len);
    uint32_t steps = 0;
    for (uint32_t i = 0; i < trips->len; i++) {
        const struct trip *trip = trips->pdata[i];
        if (trip->serial < first || (*request->robot && !g_str_equal(trip->robot, request->robot)))
            continue;
        if (steps >= PAGE_STEPS) {
            response->next_page_token =
                pool_printf(workspace->pool, "%" G_GUINT64_FORMAT, trip->serial);
            return;
        }
        response->trips[response->n_trips++] = describe_trip(workspace, trip);
        steps += trip->steps->len;
    }
}
