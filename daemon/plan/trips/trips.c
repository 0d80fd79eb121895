#include "daemon/plan/trips/trips.h"

#include "daemon/base/hash.h"

struct trips {
    GMutex lock;
    GMutex turn;
    /* Of struct trip, the most recently kept first; and from each robot to its link there. */
    GQueue order;
    GHashTable *links;
    size_t bytes;
    uint64_t last_serial;
};

#define LOCK(trips)                                                                                \
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&(trips)->lock)

struct trips *trips_new(void)
{
    struct trips *trips = g_new0(struct trips, 1);
    g_mutex_init(&trips->lock);
    g_mutex_init(&trips->turn);
    trips->links = g_hash_table_new(hash_text, g_str_equal);
    return trips;
}

void trips_free(struct trips *trips)
{
    g_queue_clear_full(&trips->order, (GDestroyNotify)trip_unref);
    g_hash_table_unref(trips->links);
    g_mutex_clear(&trips->turn);
    g_mutex_clear(&trips->lock);
    g_free(trips);
}

struct trip *trips_find(struct trips *trips, const char *robot, int64_t now_us)
{
    LOCK(trips);
    const GList *link = g_hash_table_lookup(trips->links, robot);
    return link && trip_is_under_way(link->data, now_us) ? trip_ref(link->data) : NULL;
}

static bool is_on_route(const struct trip *trip, int64_t now_us)
{
    return trip_is_under_way(trip, now_us) && trip->steps->len;
}

GPtrArray *trips_list(struct trips *trips, int64_t now_us)
{
    LOCK(trips);
    GPtrArray *list = g_ptr_array_new_full(trips->order.length, (GDestroyNotify)trip_unref);
    for (const GList *link = trips->order.head; link; link = link->next)
        if (is_on_route(link->data, now_us))
            g_ptr_array_add(list, trip_ref(link->data));
    return list;
}

bool trips_any(struct trips *trips, int64_t now_us)
{
    LOCK(trips);
    const GList *link = trips->order.head;
    while (link && !is_on_route(link->data, now_us))
        link = link->next;
    return link;
}

static void drop(struct trips *trips, GList *link)
{
    if (!link)
        return;
    struct trip *trip = link->data;
    trips->bytes -= trip_bytes(trip);
    g_hash_table_remove(trips->links, trip->robot);
    g_queue_delete_link(&trips->order, link);
    trip_unref(trip);
}

void trips_keep(struct trips *trips, struct trip *trip)
{
    LOCK(trips);
    drop(trips, g_hash_table_lookup(trips->links, trip->robot));
    trips->bytes += trip_bytes(trip);
    while (trips->order.length >= MAX_TRIPS || (trips->order.tail && trips->bytes > MAX_TRIP_BYTES))
        drop(trips, trips->order.tail);
    trip->serial = trip->serial ? trip->serial : ++trips->last_serial;
    g_queue_push_head(&trips->order, trip_ref(trip));
    g_hash_table_insert(trips->links, trip->robot, trips->order.head);
}

void trips_end(struct trips *trips, const char *robot)
{
    LOCK(trips);
    drop(trips, g_hash_table_lookup(trips->links, robot));
}

void trips_end_runs(struct trips *trips, Enad__V1__Episode *const *episodes, size_t count)
{
    LOCK(trips);
    for (size_t i = 0; i < count && trips->order.length; i++) {
        GList *link = g_hash_table_lookup(trips->links, episodes[i]->robot);
        if (link && trip_is_run(link->data, episodes[i]))
            drop(trips, link);
    }
}

void trips_take_turn(struct trips *trips)
{
    g_mutex_lock(&trips->turn);
}

void trips_end_turn(struct trips *trips)
{
    g_mutex_unlock(&trips->turn);
}
