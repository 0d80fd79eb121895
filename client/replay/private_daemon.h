/* An enad of this process's own, on loopback and a temporary database. One runs at a time. It and
 * its files are removed when it is stopped, or when a signal ends this process. */
#pragma once

#include "client/common/calls.h"

typedef struct {
    EnadClient *client;
    char *directory;
} PrivateDaemon;

/* Stop it even if this fails. */
bool private_daemon_start(PrivateDaemon *daemon, GError **error);
void private_daemon_stop(PrivateDaemon *daemon);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(PrivateDaemon, private_daemon_stop)
