/* Keeps one stream and the database in step, on a thread of its own. */
#pragma once

#include "daemon/sync/replication.h"
#include "daemon/writer/sharing/ledger.h"

/* As in enad.v1.Replication. */
struct link_status {
    bool connected;
    char error[512];
    uint64_t unread_records;
    /* By the monotonic clock; 0 while it is in step. */
    int64_t behind_since;
    uint64_t records_sent;
    uint64_t records_received;
    uint64_t bytes_sent;
    uint64_t bytes_received;
    uint64_t stream_losses;
};

struct link *link_start(struct replication_options options, const char *domain, enum lane lane);
/* See stopgap.h. Finish it before its principal. */
struct link *link_start_stopgap(struct link *principal);
struct link_status link_status(struct link *link);

/* The link sends what it can at once, and ends. */
void link_ask_to_stop(struct link *link);

/* Frees it, unless it is still waiting for the network at the deadline: then it is cut off from the
 * store, and the result is false. */
bool link_finish(struct link *link, int64_t deadline);
