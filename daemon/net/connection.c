#include "daemon/net/connection.h"

#include "daemon/net/wire.h"
#include "proto/contract.h"

enum {
    KEEPALIVE_SECONDS = 60
};

struct connection {
    /* First, so that its carrier is the connection. */
    struct wire wire;
    uv_tcp_t socket;
    /* Runs while requests wait only for their turn. */
    uv_idle_t next_turn;
    uv_timer_t alarm;
    uv_write_t write;
    int open_handles;
    struct server *server;
    /* NULL for plain TCP. */
    SSL *tls;
    bool has_received;
    /* It is one too many, and has yet to be told. */
    bool is_unwelcome;
    uint64_t opened_ms;
    /* As the server has counted them. */
    size_t buffered_bytes;
    /* What libuv is sending. */
    GByteArray *writing;
    bool reading;
    GList link;
};

static uv_stream_t *stream_of(struct connection *connection)
{
    return (uv_stream_t *)&connection->socket;
}

static bool is_closed(struct connection *connection)
{
    return uv_is_closing((uv_handle_t *)&connection->socket);
}

static void free_when_closed(uv_handle_t *handle)
{
    struct connection *connection = handle->data;
    if (--connection->open_handles > 0)
        return;
    wire_close(&connection->wire);
    g_queue_unlink(&connection->server->connections, &connection->link);
    server_notice_departure(connection->server);
    SSL_free(connection->tls);
    g_free(connection);
}

void connection_close(struct connection *connection)
{
    if (is_closed(connection))
        return;
    connection->server->open_connections--;
    connection->server->buffered_bytes -= connection->buffered_bytes;
    connection->buffered_bytes = 0;
    uv_close((uv_handle_t *)&connection->socket, free_when_closed);
    uv_close((uv_handle_t *)&connection->next_turn, free_when_closed);
    uv_close((uv_handle_t *)&connection->alarm, free_when_closed);
}

static void serve(struct connection *connection, const uint8_t *fresh, size_t length);

static void resume(struct carrier *carrier)
{
    serve((struct connection *)carrier, NULL, 0);
}

static void take_turn(uv_idle_t *idle)
{
    resume(idle->data);
}

static void resume_soon(struct carrier *carrier)
{
    struct connection *connection = (struct connection *)carrier;
    if (!is_closed(connection))
        uv_idle_start(&connection->next_turn, take_turn);
}

static void wake(uv_timer_t *alarm)
{
    resume(alarm->data);
}

static void after_write(uv_write_t *write, int status)
{
    struct connection *connection = write->handle->data;
    g_clear_pointer(&connection->writing, g_byte_array_unref);
    connection->wire.carrier.sending_bytes = 0;
    if (status < 0)
        connection_close(connection);
    serve(connection, NULL, 0);
}

/* Returns whether libuv has taken the bytes over, as it could not send them all at once. */
static bool transmit(struct connection *connection, GByteArray *bytes)
{
    uv_buf_t buffer = uv_buf_init((char *)bytes->data, bytes->len);
    int written = bytes->len ? uv_try_write(stream_of(connection), &buffer, 1) : 0;
    if (written == (int)buffer.len)
        return false;
    buffer.base += MAX(written, 0);
    buffer.len -= (size_t)MAX(written, 0);
    if ((written < 0 && written != UV_EAGAIN) ||
        uv_write(&connection->write, stream_of(connection), &buffer, 1, after_write) < 0) {
        connection_close(connection);
        return false;
    }
    connection->writing = bytes;
    connection->wire.carrier.sending_bytes = bytes->len;
    return true;
}

static void flush(struct connection *connection)
{
    struct carrier *carrier = &connection->wire.carrier;
    if (connection->writing || is_closed(connection))
        return;
    if (connection->tls) {
        GByteArray *sealed = tls_seal(connection->tls, carrier->output);
        if (!transmit(connection, sealed))
            g_byte_array_unref(sealed);
    } else if (transmit(connection, carrier->output)) {
        carrier->output = g_byte_array_new();
    }
    empty_buffer(&carrier->output);
}

static void lend_buffer(uv_handle_t *handle, G_GNUC_UNUSED size_t wanted, uv_buf_t *buffer)
{
    struct server *server = ((struct connection *)handle->data)->server;
    *buffer = uv_buf_init((char *)server->read_buffer, sizeof(server->read_buffer));
}

/* Under TLS only after the handshake. Until then it gives way to the next newcomer. */
static void turn_away_if_unwelcome(struct connection *connection)
{
    if (!connection->is_unwelcome || (connection->tls && !SSL_is_init_finished(connection->tls)))
        return;
    connection->is_unwelcome = false;
    GError *error = NULL;
    (void)FAIL(&error, LIMIT_EXCEEDED, "enad already has its limit of %u connections",
               connection->server->options.max_connections);
    wire_turn_away(&connection->wire, error);
}

static void decrypt(struct connection *connection, const uint8_t *bytes, size_t length)
{
    g_autoptr(GByteArray) plain = g_byte_array_new();
    if (connection->has_received || tls_may_begin_with(bytes[0])) {
        connection->wire.carrier.at_end |= !tls_receive(connection->tls, bytes, length, plain);
        turn_away_if_unwelcome(connection);
    } else {
        GError *error = NULL;
        (void)FAIL(&error, UNAUTHENTICATED, "this enad speaks only TLS");
        g_clear_pointer(&connection->tls, SSL_free);
        wire_turn_away(&connection->wire, error);
    }
    connection->has_received = true;
    serve(connection, plain->data, plain->len);
}

static void after_read(uv_stream_t *stream, ssize_t length, const uv_buf_t *buffer)
{
    struct connection *connection = stream->data;
    connection->wire.carrier.at_end |= length == UV_EOF;
    if (length < 0 && length != UV_EOF)
        connection_close(connection);
    const uint8_t *bytes = (const uint8_t *)buffer->base;
    if (connection->tls && length > 0)
        decrypt(connection, bytes, (size_t)length);
    else
        serve(connection, bytes, (size_t)MAX(length, 0));
}

static void set_reading(struct connection *connection, bool reading)
{
    if (reading == connection->reading)
        return;
    connection->reading = reading;
    if (reading)
        uv_read_start(stream_of(connection), lend_buffer, after_read);
    else
        uv_read_stop(stream_of(connection));
}

static void set_alarm(struct connection *connection, int64_t alarm_us)
{
    if (alarm_us)
        uv_timer_start(&connection->alarm, wake,
                       (uint64_t)MAX(alarm_us - g_get_monotonic_time(), 0) / 1000 + 1, 0);
    else
        uv_timer_stop(&connection->alarm);
}

/* Does all that can be done now, and arranges to be called when more can. */
static void serve(struct connection *connection, const uint8_t *fresh, size_t length)
{
    if (is_closed(connection))
        return;
    wire_serve(&connection->wire, fresh, length);
    flush(connection);
    if (is_closed(connection))
        return;
    struct needs needs = wire_needs(&connection->wire);
    set_reading(connection, needs.wants_input);
    set_alarm(connection, needs.alarm_us);
    if (needs.wants_turn)
        uv_idle_start(&connection->next_turn, take_turn);
    else
        uv_idle_stop(&connection->next_turn);
    connection->server->buffered_bytes += needs.held_bytes - connection->buffered_bytes;
    connection->buffered_bytes = needs.held_bytes;
    if (needs.wants_close)
        connection_close(connection);
    server_notice_growth(connection->server);
}

void connection_wind_down(struct connection *connection)
{
    wire_wind_down(&connection->wire, PARTING_DAEMON_STOPS);
    serve(connection, NULL, 0);
}

void connection_dismiss(struct connection *connection)
{
    wire_wind_down(&connection->wire, PARTING_CLIENT_DISMISSED);
    serve(connection, NULL, 0);
    connection_close(connection);
}

struct connection_facts connection_facts(const struct connection *connection)
{
    return (struct connection_facts){connection->opened_ms, connection->buffered_bytes};
}

bool connection_has_been_served(const struct connection *connection)
{
    return connection->wire.framing->has_been_served(connection->wire.state);
}

void connection_accept(struct server *server, bool welcome)
{
    struct connection *connection = g_new(struct connection, 1);
    *connection = (struct connection){
        .open_handles = 3,
        .server = server,
        .tls = server->options.tls ? tls_accept(server->options.tls) : NULL,
        .is_unwelcome = !welcome,
        .opened_ms = uv_now(server->service->loop),
        .link.data = connection,
    };
    wire_open(&connection->wire, server->service,
              (struct carrier){.resume = resume, .resume_soon = resume_soon});
    uv_tcp_init(server->service->loop, &connection->socket);
    uv_idle_init(server->service->loop, &connection->next_turn);
    uv_timer_init(server->service->loop, &connection->alarm);
    connection->socket.data = connection;
    connection->next_turn.data = connection;
    connection->alarm.data = connection;
    g_queue_push_tail_link(&server->connections, &connection->link);
    server->open_connections++;
    if (uv_accept((uv_stream_t *)&server->listener, stream_of(connection)) < 0) {
        connection_close(connection);
        return;
    }
    uv_tcp_nodelay(&connection->socket, true);
    uv_tcp_keepalive(&connection->socket, true, KEEPALIVE_SECONDS);
    turn_away_if_unwelcome(connection);
    serve(connection, NULL, 0);
}
