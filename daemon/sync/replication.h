/* Shares the store's memory with the site's other gateways. docs/internals/storage.md says how. */
#pragma once

#include "daemon/sync/settings.h"
#include "daemon/writer/store.h"

struct replication_options {
    const struct sync_settings *settings;
    /* It has joined the site, and has been started. */
    struct store *store;
    /* On the writer thread: fails while memory may not grow. */
    bool (*check_room)(void *data, GError **error);
    void *data;
};

bool replication_check(const struct sync_settings *settings, GError **error);

struct replication *replication_start(struct replication_options options);

/* Call before the store is closed. Returns false if a link was still waiting for the network: it no
 * longer uses the store, but the process must end without freeing the settings. */
bool replication_stop(struct replication *replication);

/* For any thread. */
Enad__V1__Replication *replication_describe(const struct replication *replication,
                                            struct pool *pool);
