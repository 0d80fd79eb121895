#include "daemon/sync/replication.h"

#include "daemon/sync/connection.h"
#include "daemon/sync/link.h"

enum {
    STOP_GRACE_MS = 2000
};

struct replication {
    struct store *store;
    GPtrArray *links;
    GPtrArray *stopgaps;
};

bool replication_check(const struct sync_settings *settings, GError **error)
{
    return sync_settings_check(settings, error) && connection_check(settings, error);
}

struct replication *replication_start(struct replication_options options)
{
    struct replication *replication = g_new(struct replication, 1);
    *replication = (struct replication){options.store, g_ptr_array_new(), g_ptr_array_new()};
    g_auto(GStrv) domains = sync_settings_domains(options.settings);
    for (char **domain = domains; *domain; domain++) {
        struct link *closures = link_start(options, *domain, LANE_CLOSURES);
        g_ptr_array_add(replication->links, closures);
        g_ptr_array_add(replication->links, link_start(options, *domain, LANE_MEMORY));
        g_ptr_array_add(replication->stopgaps, link_start_stopgap(closures));
    }
    return replication;
}

bool replication_stop(struct replication *replication)
{
    int64_t deadline = g_get_monotonic_time() + STOP_GRACE_MS * G_TIME_SPAN_MILLISECOND;
    g_autoptr(GPtrArray) all = replication->stopgaps;
    g_ptr_array_extend_and_steal(all, replication->links);
    for (uint32_t i = 0; i < all->len; i++)
        link_ask_to_stop(all->pdata[i]);
    bool ended = true;
    for (uint32_t i = 0; i < all->len; i++)
        ended &= link_finish(all->pdata[i], deadline);
    g_free(replication);
    return ended;
}

static void add_link(Enad__V1__Replication *total, const struct link_status *link,
                     struct pool *pool)
{
    if (total->connected && !link->connected)
        total->error = pool_strdup(pool, link->error);
    total->connected &= link->connected;
    total->unread_records += link->unread_records;
    if (link->behind_since)
        total->lag_seconds =
            MAX(total->lag_seconds,
                (double)(g_get_monotonic_time() - link->behind_since) / G_USEC_PER_SEC);
    total->records_sent += link->records_sent;
    total->records_received += link->records_received;
    total->bytes_sent += link->bytes_sent;
    total->bytes_received += link->bytes_received;
    total->stream_losses += link->stream_losses;
}

Enad__V1__Replication *replication_describe(const struct replication *replication,
                                            struct pool *pool)
{
    Enad__V1__Replication *total = NEW_MESSAGE(pool, Replication, replication);
    total->site = pool_strdup(pool, store_site(replication->store));
    total->connected = true;
    for (uint32_t i = 0; i < replication->links->len; i++) {
        struct link_status link = link_status(replication->links->pdata[i]);
        add_link(total, &link, pool);
    }
    struct sharing_status sharing = store_status(replication->store).sharing;
    total->unsent_changes = sharing.unsent_changes;
    total->records_refused = sharing.records_refused;
    total->conflicts = sharing.conflicts;
    total->episodes_waiting = sharing.episodes_waiting;
    return total;
}
