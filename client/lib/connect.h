/* Opens a connection: TCP, then TLS, then the token. */
#pragma once

#include "client/lib/connection.h"

/* Leaves the client with an open, verified and authenticated connection, or with none. */
EnadResult client_ensure_connected(EnadClient *client);
