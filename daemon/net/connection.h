/* One client's socket: cuts its bytes into frames for a session, and writes the replies. */
#pragma once

#include "daemon/net/server.h"

struct connection;

void connection_accept(struct server *server);

/* Takes no more requests, and closes once the replies to those under way are sent. */
void connection_wind_down(struct connection *connection);

/* Closes now. The connection leaves the server's list later, from the loop. */
void connection_close(struct connection *connection);
