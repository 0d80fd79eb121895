/* One client's socket: moves bytes between it and a wire, through TLS if need be. */
#pragma once

#include "daemon/net/server.h"

struct connection;

/* One that is not `welcome` is told why and closed. */
void connection_accept(struct server *server, bool welcome);

struct connection_facts {
    /* By the loop's clock. */
    uint64_t opened_ms;
    /* 0 once it is closed. */
    size_t buffered_bytes;
} connection_facts(const struct connection *connection);

/* Whether it has made a valid request, with a token if one is needed. */
bool connection_has_been_served(const struct connection *connection);

/* Takes no more requests, and closes once the replies to those under way are sent. */
void connection_wind_down(struct connection *connection);

/* Closes now, after a goodbye if the framing has one. */
void connection_dismiss(struct connection *connection);

/* Closes now. The connection leaves the server's list later, from the loop. */
void connection_close(struct connection *connection);
