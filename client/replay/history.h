/* Moves a log's episodes into and out of private daemons. */
#pragma once

#include "client/import/log/log.h"
#include "client/replay/private_daemon.h"
#include "client/replay/roads.h"

/* The map may be NULL. */
bool start_with_map(PrivateDaemon *daemon, SiteMap *map, GError **error);

/* Hands the runs to enad and to the plain routers in the order in which they ended. */
typedef struct {
    EnadClient *client;
    Roads *roads;
    GArray *runs;
    unsigned learnt;
} History;

History *history_new(const GPtrArray *episodes, EnadClient *client, Roads *roads);
void history_free(History *history);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(History, history_free)

/* Teaches every run that has ended by then. `log` only gets the progress, and may be NULL. */
bool history_advance(History *history, int64_t time_us, const Log *log, GError **error);
