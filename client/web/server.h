/* HTTP, on libmicrohttpd: a thread for each connection, and a daemon connection for each call. */
#pragma once

#include "client/common/connection_options.h"
#include "client/web/guard.h"

typedef struct {
    Guard guard;
    const ConnectionOptions *daemon;
    /* PEM texts, or NULL for plain HTTP. */
    char *certificate;
    char *key;
} Server;

/* Takes over the listening socket. `server` must last until MHD_stop_daemon, and the caller must
 * run the default main context meanwhile. */
struct MHD_Daemon *server_start(Server *server, int listener, GError **error);
