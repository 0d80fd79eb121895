#include "daemon/net/server.h"

#include "daemon/net/connection.h"
#include "proto/contract.h"

enum {
    GRACE_MS = 2000,
    PATROL_MS = 1000,
    TOKEN_DEADLINE_MS = 10000,
};

/* Silent strangers must not be able to lock robots out. */
static bool make_room(struct server *server)
{
    for (GList *link = server->connections.head;
         link && server->open_connections >= server->options.max_connections; link = link->next)
        if (!connection_has_been_served(link->data))
            connection_dismiss(link->data);
    return server->open_connections < server->options.max_connections;
}

static void accept_connection(uv_stream_t *listener, int status)
{
    struct server *server = listener->data;
    if (status < 0)
        g_warning("could not accept a connection: %s", uv_strerror(status));
    else
        connection_accept(server, make_room(server));
}

static void end_overdue(uv_timer_t *patrol)
{
    struct server *server = patrol->data;
    for (GList *link = server->connections.head; link; link = link->next)
        if (uv_now(patrol->loop) - connection_facts(link->data).opened_ms > TOKEN_DEADLINE_MS &&
            !connection_has_been_served(link->data))
            connection_dismiss(link->data);
}

bool server_start(struct server *server, struct service *service, struct server_options options,
                  GError **error)
{
    server->service = service;
    server->options = options;
    server->open_connections = 0;
    server->buffered_bytes = 0;
    g_queue_init(&server->connections);
    uv_tcp_init(service->loop, &server->listener);
    uv_timer_init(service->loop, &server->patrol);
    server->listener.data = server;
    server->patrol.data = server;
    if (service->tokens)
        uv_timer_start(&server->patrol, end_overdue, PATROL_MS, PATROL_MS);
    const struct endpoint *endpoint = &options.endpoint;
    int status =
        endpoint->socket >= 0
            ? uv_tcp_open(&server->listener, endpoint->socket)
            : uv_tcp_bind(&server->listener, (const struct sockaddr *)&endpoint->address, 0);
    status = status < 0 ? status
                        : uv_listen((uv_stream_t *)&server->listener, SOMAXCONN, accept_connection);
    g_autofree char *address = address_text(&endpoint->address);
    return status == 0 ||
           FAIL(error, INVALID_ARGUMENT, "cannot listen on %s: %s", address, uv_strerror(status));
}

char *server_address(const struct server *server)
{
    struct sockaddr_storage address = {0};
    int length = sizeof(address);
    uv_tcp_getsockname(&server->listener, (struct sockaddr *)&address, &length);
    return address_text(&address);
}

static void end_grace(uv_timer_t *patrol)
{
    struct server *server = patrol->data;
    for (GList *link = server->connections.head; link; link = link->next)
        connection_close(link->data);
    uv_close((uv_handle_t *)patrol, NULL);
}

void server_stop(struct server *server)
{
    uv_close((uv_handle_t *)&server->listener, NULL);
    uv_timer_start(&server->patrol, end_grace, GRACE_MS, 0);
    for (GList *link = server->connections.head; link; link = link->next)
        connection_wind_down(link->data);
    server_notice_departure(server);
}

void server_notice_departure(struct server *server)
{
    if (server->connections.length == 0 && uv_is_closing((uv_handle_t *)&server->listener) &&
        uv_is_active((uv_handle_t *)&server->patrol))
        end_grace(&server->patrol);
}

void server_notice_growth(struct server *server)
{
    while (server->buffered_bytes > server->service->budget.buffers) {
        struct connection *largest = server->connections.head->data;
        for (GList *link = server->connections.head; link; link = link->next)
            if (connection_facts(link->data).buffered_bytes >
                connection_facts(largest).buffered_bytes)
                largest = link->data;
        connection_close(largest);
    }
}
