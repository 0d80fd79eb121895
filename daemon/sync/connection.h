/* Connects to a NATS server as the settings say, and words what goes wrong. */
#pragma once

#include <nats/nats.h>

#include "daemon/sync/settings.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(natsMsg, natsMsg_Destroy)

/* Reads the files that the settings name, without connecting. */
bool connection_check(const struct sync_settings *settings, GError **error);

/* It never reconnects by itself, since the server may have lost anything in between. It is closed
 * when the server has been silent for about `patience_ms`. */
natsConnection *connection_open(const struct sync_settings *settings, const char *name,
                                int64_t patience_ms, GError **error);

/* Returns whether the status is NATS_OK. The connection may be NULL. */
bool connection_succeeded(natsConnection *connection, natsStatus status, const char *attempt,
                          GError **error);
