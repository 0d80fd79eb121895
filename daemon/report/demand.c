#include "daemon/report/demand.h"

#include "daemon/base/id_index.h"
#include "daemon/memory/scan.h"
#include "daemon/report/past_trips.h"

static bool goes_through(const struct demand_order *order, const struct past_trip *trip)
{
    const struct topology *topology = order->memory->topology;
    FOR_EACH_ID (move, trip->moves)
        if (id_set_has(order->moves, move) &&
            !(order->spares_goals && topology->targets[topology->moves[move].action] == trip->goal))
            return true;
    return false;
}

static void count_trip(GArray *demands, struct id_index *index, const struct past_trip *trip,
                       struct recency recency)
{
    uint64_t hash = hash_wide((uint64_t)trip->goal << 32 | trip->start);
    uint32_t number = id_index_find(index, hash);
    if (!number) {
        struct demand new = {trip->goal, trip->start, .newest = recency};
        number = g_array_append_val(demands, new)->len;
        id_index_add(index, hash, number);
    }
    struct demand *demand = &g_array_index(demands, struct demand, number - 1);
    demand->trips++;
    demand->newest = is_newer(recency, demand->newest) ? recency : demand->newest;
}

static int by_goal(const void *left, const void *right, void *data)
{
    char *const *names = data;
    uint32_t a = ((const struct demand *)left)->goal;
    uint32_t b = ((const struct demand *)right)->goal;
    int order = strcmp(names[a], names[b]);
    return order ? order : (a > b) - (a < b);
}

GArray *demand_through(const struct demand_order *order)
{
    GArray *demands = g_array_new(false, false, sizeof(struct demand));
    struct id_index index = id_index_new(1);
    struct trip_cutter cutter = trip_cutter_new(order->memory->topology);
    struct scan scan;
    scan_begin(&scan, (struct scan_filter){order->memory, order->moves, .set = order->episodes});
    for (struct episode episode; !*order->cancelled && scan_next(&scan, &episode);) {
        const GArray *trips = cut_into_trips(&cutter, episode);
        FOR_EACH_ELEMENT (struct past_trip, trip, trips)
            if (goes_through(order, trip))
                count_trip(demands, &index, trip, episode_recency(episode));
    }
    trip_cutter_clear(&cutter);
    id_index_clear(&index);
    g_array_sort_with_data(demands, by_goal, order->memory->topology->node_names);
    return demands;
}

static int commonest_first(const void *left, const void *right)
{
    const struct goal_demand *a = left;
    const struct goal_demand *b = right;
    return (a->trips < b->trips) - (a->trips > b->trips);
}

static GArray *group_by_goal(const GArray *demands)
{
    GArray *goals = g_array_new(false, false, sizeof(struct goal_demand));
    struct goal_demand *last = NULL;
    FOR_EACH_ELEMENT (struct demand, demand, demands) {
        if (!last || last->at->goal != demand->goal) {
            g_array_append_vals(goals, &(struct goal_demand){demand, .weight = 1}, 1);
            last = &g_array_index(goals, struct goal_demand, goals->len - 1);
        }
        last->count++;
        last->trips += demand->trips;
    }
    g_array_sort(goals, commonest_first);
    return goals;
}

GArray *demand_sample(const GArray *demands, uint32_t max_goals)
{
    GArray *goals = group_by_goal(demands);
    if (goals->len <= max_goals)
        return goals;
    struct goal_demand *rest = &g_array_index(goals, struct goal_demand, max_goals / 2);
    uint64_t rest_count = goals->len - max_goals / 2;
    uint64_t picks = max_goals - max_goals / 2;
    uint64_t rest_trips = 0;
    uint64_t picked_trips = 0;
    for (uint64_t i = 0; i < rest_count; i++)
        rest_trips += rest[i].trips;
    for (uint64_t i = 0; i < picks; i++) {
        rest[i] = rest[(2 * i + 1) * rest_count / (2 * picks)];
        picked_trips += rest[i].trips;
    }
    for (uint64_t i = 0; i < picks; i++)
        rest[i].weight = (double)rest_trips / (double)picked_trips;
    return g_array_set_size(goals, max_goals);
}
