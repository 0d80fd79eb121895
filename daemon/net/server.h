/* Accepts TCP connections, and keeps their number and their buffers within bounds. */
#pragma once

#include "daemon/net/tls.h"
#include "daemon/rpc/service.h"
#include "proto/endpoint.h"

struct server_options {
    struct endpoint endpoint;
    /* NULL for plain TCP. */
    SSL_CTX *tls;
    uint32_t max_connections;
};

struct server {
    struct service *service;
    struct server_options options;
    uv_tcp_t listener;
    /* Oldest first. It includes those that are closing, which `open_connections` does not. */
    GQueue connections;
    uint32_t open_connections;
    uint64_t buffered_bytes;
    /* Ends connections that are slow to present a token, and after a stop all that are left. */
    uv_timer_t patrol;
    /* All connections read into this, and keep only what they cannot handle at once. */
    uint8_t read_buffer[64 << 10];
};

/* Whether or not this succeeds, call server_stop and let the loop run dry before freeing `server`.
 */
bool server_start(struct server *server, struct service *service, struct server_options options,
                  GError **error);

/* As HOST:PORT, with the port that was given out if 0 was asked for. The caller frees it. */
char *server_address(const struct server *server);

/* Takes no more requests, and closes each connection once its replies are sent. */
void server_stop(struct server *server);

/* For a connection that has just left `connections`, or whose buffers have grown. */
void server_notice_departure(struct server *server);
void server_notice_growth(struct server *server);
