/* Finished vehicle runs, waiting for the daemon. A step is left out if a stored episode of its
 * vehicle covers the message that reported it, so a replay adds nothing however it is cut. */
#pragma once

#include "client/import/store/additions.h"
#include "client/vda5050/vehicle_run.h"

typedef struct {
    EnadClient *client;
    /* VehicleRuns, oldest first. */
    GQueue runs;
    ImportCounts counts;
    /* By owner, the stretches of messages that are stored, as of the latest look. */
    GHashTable *covered;
    int64_t looked_at;
    int64_t looked_from;
    int64_t looked_to;
} Outbox;

void outbox_init(Outbox *outbox, EnadClient *client);
void outbox_clear(Outbox *outbox);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Outbox, outbox_clear)

/* Stores all that waits. After a failure the rest still waits. */
bool outbox_send(Outbox *outbox, GError **error);

/* Whether sending may succeed later. */
bool is_passing_failure(const GError *error);
