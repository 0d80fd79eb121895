/* Accepts TCP connections. */
#pragma once

#include "daemon/rpc/service.h"

struct server {
    struct service *service;
    uv_tcp_t listener;
    GQueue connections;
    /* After a stop, ends the connections that are still open. */
    uv_timer_t grace;
    /* All connections read into this, and keep only what they cannot handle at once. */
    uint8_t read_buffer[64 << 10];
};

/* Whether or not this succeeds, call server_stop and let the loop run dry before freeing `server`.
 */
bool server_start(struct server *server, struct service *service, const char *address,
                  GError **error);

/* As HOST:PORT, with the port that was given out if 0 was asked for. The caller frees it. */
char *server_address(const struct server *server);

/* Takes no more requests, and closes each connection once its replies are sent. */
void server_stop(struct server *server);

/* For a connection that has just left `connections`. */
void server_notice_departure(struct server *server);
