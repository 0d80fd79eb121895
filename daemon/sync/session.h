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

    /* A stopgap has the link that it stands in for, and reads these two of it. They are by the
     * clock that counts from boot: since when it has waited for the writer, or 0; and until when
     * this gateway's changes have all been sent. */
    struct link *principal;
    _Atomic int64_t waiting_since_us;
    _Atomic int64_t sent_until_us;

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
    /* The stream's, for the stopgap. */
    struct bookmark bookmark;
};

/* Returns when the link is stopping, or with an error. */
void session_run(struct link *link, GError **error);

/* Call after the last session, so that the writer no longer wakes the link. */
void session_detach(struct link *link);

/* Returns false, without the lock, if the link has been cut off from the store. */
bool link_lock_store(struct link *link);
void link_unlock_store(struct link *link);

/* Shows in the status, and logs it unless it has lately. */
void link_report_failure(struct link *link, const char *reason);
