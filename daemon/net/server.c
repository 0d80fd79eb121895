#include "daemon/net/server.h"

#include "daemon/net/connection.h"
#include "proto/contract.h"

enum {
    GRACE_MS = 2000
};

static void accept_connection(uv_stream_t *listener, int status)
{
    if (status < 0)
        g_warning("could not accept a connection: %s", uv_strerror(status));
    else
        connection_accept(listener->data);
}

static int listen_on(struct server *server, const char *host, const char *port)
{
    uv_getaddrinfo_t lookup;
    struct addrinfo hints = {.ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV};
    int status = uv_getaddrinfo(server->service->loop, &lookup, NULL, host, port, &hints);
    if (status < 0)
        return status;
    status = uv_tcp_bind(&server->listener, lookup.addrinfo->ai_addr, 0);
    uv_freeaddrinfo(lookup.addrinfo);
    return status < 0 ? status
                      : uv_listen((uv_stream_t *)&server->listener, SOMAXCONN, accept_connection);
}

bool server_start(struct server *server, struct service *service, const char *address,
                  GError **error)
{
    server->service = service;
    g_queue_init(&server->connections);
    uv_tcp_init(service->loop, &server->listener);
    uv_timer_init(service->loop, &server->grace);
    server->listener.data = server;
    server->grace.data = server;
    g_autofree char *host = NULL;
    g_autofree char *port = NULL;
    if (!split_address(address, &host, &port, error))
        return false;
    int status = listen_on(server, host, port);
    return status == 0 ||
           FAIL(error, INVALID_ARGUMENT, "cannot listen on %s: %s", address, uv_strerror(status));
}

char *server_address(const struct server *server)
{
    struct sockaddr_storage address;
    int length = sizeof(address);
    char host[NI_MAXHOST] = "";
    char port[NI_MAXSERV] = "";
    uv_tcp_getsockname(&server->listener, (struct sockaddr *)&address, &length);
    getnameinfo((struct sockaddr *)&address, (socklen_t)length, host, sizeof(host), port,
                sizeof(port), NI_NUMERICHOST | NI_NUMERICSERV);
    return address.ss_family == AF_INET6 ? g_strdup_printf("[%s]:%s", host, port)
                                         : g_strdup_printf("%s:%s", host, port);
}

static void end_grace(uv_timer_t *grace)
{
    struct server *server = grace->data;
    for (GList *link = server->connections.head; link; link = link->next)
        connection_close(link->data);
    uv_close((uv_handle_t *)grace, NULL);
}

void server_stop(struct server *server)
{
    uv_close((uv_handle_t *)&server->listener, NULL);
    uv_timer_start(&server->grace, end_grace, GRACE_MS, 0);
    for (GList *link = server->connections.head; link; link = link->next)
        connection_wind_down(link->data);
    server_notice_departure(server);
}

void server_notice_departure(struct server *server)
{
    if (server->connections.length == 0 && uv_is_active((uv_handle_t *)&server->grace))
        end_grace(&server->grace);
}
