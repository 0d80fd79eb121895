#include "client/replay/trips.h"

#include "client/replay/clock.h"

static void trip_free(void *trip)
{
    g_ptr_array_unref(((Trip *)trip)->nodes);
    g_free(trip);
}

GPtrArray *trips_new(void)
{
    return g_ptr_array_new_with_free_func(trip_free);
}

static double add_seconds(double sum, double more)
{
    return sum < 0 || more < 0 ? -1 : sum + more;
}

static Trip *start_trip(GPtrArray *trips, const Episode *episode, const char *start,
                        int64_t depart_us, GHashTable *visited)
{
    Trip *trip = g_new(Trip, 1);
    *trip = (Trip){.nodes = g_ptr_array_new(), .depart_us = depart_us, .episode = episode};
    route_add(trip->nodes, start);
    g_hash_table_remove_all(visited);
    g_hash_table_add(visited, (char *)start);
    g_ptr_array_add(trips, trip);
    return trip;
}

void add_trips(GPtrArray *trips, const Episode *episode)
{
    g_autoptr(GHashTable) visited = g_hash_table_new(g_str_hash, g_str_equal);
    Trip *trip = NULL;
    /* The tries since the last move belong to the trip of the next one. */
    double tried_seconds = 0;
    int64_t now_us = episode->start_time_us;
    int64_t first_try_us = now_us;
    for (size_t i = 0; i + 1 < episode->n_nodes; i++) {
        Step step = episode_step(episode, i);
        now_us += step_span_us(&step);
        if (!*step_action(&step)) {
            trip = NULL;
            first_try_us = now_us;
            tried_seconds = 0;
            continue;
        }
        tried_seconds = add_seconds(tried_seconds, step_seconds(&step));
        if (g_str_equal(step.from, step.to))
            continue;
        if (!trip || g_hash_table_contains(visited, step.to))
            trip = start_trip(trips, episode, step.from, first_try_us, visited);
        route_add(trip->nodes, step.to);
        g_hash_table_add(visited, (char *)step.to);
        trip->seconds = add_seconds(trip->seconds, tried_seconds);
        tried_seconds = 0;
        first_try_us = now_us;
    }
}

static int compare_departures(const void *one, const void *other)
{
    return COMPARE((*(Trip *const *)one)->depart_us, (*(Trip *const *)other)->depart_us);
}

void sample_trips(GPtrArray *trips, unsigned limit)
{
    g_ptr_array_sort(trips, compare_departures);
    uint64_t count = trips->len;
    if (count <= limit)
        return;
    /* One at random from each stretch: every Nth trip could be the same leg of a patrol. */
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (unsigned i = 0; i < limit; i++) {
        int chosen =
            g_rand_int_range(random, (int)(i * count / limit), (int)((i + 1) * count / limit));
        Trip *trip = trips->pdata[chosen];
        trips->pdata[chosen] = trips->pdata[i];
        trips->pdata[i] = trip;
    }
    g_ptr_array_set_size(trips, (int)limit);
}

unsigned shared_start(const GPtrArray *one, const GPtrArray *other)
{
    unsigned count = 0;
    while (count < MIN(one->len, other->len) && one->pdata[count] == other->pdata[count])
        count++;
    return count;
}

bool same_route(const GPtrArray *one, const GPtrArray *other)
{
    return one->len == other->len && shared_start(one, other) == one->len;
}
