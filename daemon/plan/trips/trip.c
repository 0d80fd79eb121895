#include "daemon/plan/trips/trip.h"

#include "daemon/base/ids.h"

enum {
    /* The oldest are dropped. */
    MAX_VISITS = 1024,
    /* Clocks may differ by so much. A trip is long overdue after this and its route's own time. */
    GRACE_US = 5 * G_TIME_SPAN_MINUTE,
    UNTIMED_RUN_SECONDS = 60,
};

struct trip *trip_new(const char *robot, const char *origin, int64_t now_us)
{
    struct trip *trip = g_atomic_rc_box_new(struct trip);
    *trip = (struct trip){.robot = g_strdup(robot),
                          .origin = g_strdup(origin),
                          .began_us = now_us,
                          .steps = g_array_new(false, false, sizeof(struct trip_step)),
                          .visits = g_array_new(false, false, sizeof(struct visit))};
    return trip;
}

struct trip *trip_copy(const struct trip *trip)
{
    struct trip *copy = g_atomic_rc_box_new(struct trip);
    *copy = *trip;
    copy->robot = g_strdup(trip->robot);
    copy->origin = g_strdup(trip->origin);
    copy->steps = g_array_copy(trip->steps);
    copy->visits = g_array_copy(trip->visits);
    return copy;
}

struct trip *trip_ref(struct trip *trip)
{
    return g_atomic_rc_box_acquire(trip);
}

static void clear_trip(void *data)
{
    struct trip *trip = data;
    g_free(trip->robot);
    g_free(trip->origin);
    g_array_unref(trip->steps);
    g_array_unref(trip->visits);
}

void trip_unref(struct trip *trip)
{
    g_atomic_rc_box_release_full(trip, clear_trip);
}

size_t trip_bytes(const struct trip *trip)
{
    return trip->steps->len * sizeof(struct trip_step) + trip->visits->len * sizeof(struct visit);
}

bool trip_is_under_way(const struct trip *trip, int64_t now_us)
{
    return now_us >= trip->asked_us - GRACE_US &&
           now_us <= trip->due_us + (trip->due_us - trip->asked_us) + GRACE_US;
}

bool trip_is_run(const struct trip *trip, const Enad__V1__Episode *episode)
{
    if (episode->start_time_us >= trip->began_us)
        return true;
    size_t count = episode->n_nodes;
    double seconds = 0;
    for (size_t i = 0; i < episode->n_seconds; i++)
        seconds += episode->seconds[i];
    /* The trip before ended where this one began, or else at least no later. */
    if (count && g_str_equal(episode->nodes[count - 1], trip->origin) &&
        !g_str_equal(episode->nodes[0], trip->origin))
        return false;
    return !episode->start_time_us || seconds_from(episode->start_time_us, trip->began_us) <
                                          (seconds ? seconds : UNTIMED_RUN_SECONDS);
}

static struct visit *visit_at(const struct trip *trip, uint32_t index)
{
    return &g_array_index(trip->visits, struct visit, index);
}

/* Returns whether the node lies ahead on the route. */
static bool advance(struct trip *trip, const struct topology *topology, uint32_t node)
{
    uint32_t passed = 0;
    bool is_ahead = false;
    while (!is_ahead && passed < trip->steps->len) {
        uint32_t next = trip_step_at(trip, passed++)->next;
        is_ahead = canonical_node(topology, next) == node;
        /* Later legs may lead back to where a failed try ends. */
        passed = !is_ahead && next == trip->stop ? trip->steps->len : passed;
    }
    if (passed)
        g_array_remove_range(trip->steps, 0, passed);
    return is_ahead;
}

/* The lap leads from this visit through the last. */
static void blame_strays(struct trip *trip, uint32_t first)
{
    double price = 0;
    for (uint32_t i = first; i < trip->visits->len; i++)
        price += visit_at(trip, i)->price;
    for (uint32_t i = first; i < trip->visits->len; i++)
        if (visit_at(trip, i)->went_astray && visit_at(trip, i)->lap_price == 0)
            visit_at(trip, i)->lap_price = price;
}

bool trip_visit(struct trip *trip, const struct topology *topology, uint32_t node)
{
    uint32_t count = trip->visits->len;
    struct visit *last = count ? trip_last_visit(trip) : NULL;
    if (last && canonical_node(topology, last->node) == node)
        return true;
    if (last)
        last->went_astray = !advance(trip, topology, node) && last->move;
    uint32_t earlier = 0;
    for (uint32_t i = count; i-- > 0;)
        if (canonical_node(topology, visit_at(trip, i)->node) == node && earlier++ == 0)
            blame_strays(trip, i);
    trip->has_circled_twice |= earlier >= 2;
    if (count == MAX_VISITS)
        g_array_remove_index(trip->visits, 0);
    g_array_append_vals(trip->visits, &(struct visit){.node = node}, 1);
    return false;
}
