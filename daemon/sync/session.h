/* What a link does for as long as one connection lasts: takes records in, sends what is owed and
 * rewrites stale pages. For the link's thread alone. */
#pragma once

#include <stdatomic.h>

#include "daemon/sync/link.h"

struct link {
    struct replication_options options;
    char *site;
    char *domain;
    enum lane lane;
    GThread *thread;
    GAsyncQueue *arrivals;
    /* For the writer thread alone. */
    struct stream *stream;
    atomic_bool has_news;
    atomic_bool stopping;
    /* A failure that lasts is logged once an hour. */
    int64_t quiet_until;

    /* Held while the link uses the store. */
    GMutex store_lock;
    bool abandoned;
    /* It has deleted records to make room, so the broker must not take their like for repeats. */
    bool sends_again;

    /* Guards the rest. */
    GMutex lock;
    GCond changed;
    bool ended;
    struct link_status status;
};

/* Returns when the link is stopping, or with an error. */
void session_run(struct link *link, GError **error);

/* Call after the last session, so that the writer no longer wakes the link. */
void session_detach(struct link *link);

/* Shows in the status, and logs it unless it has lately. */
void link_report_failure(struct link *link, const char *reason);
