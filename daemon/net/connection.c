#include "daemon/net/connection.h"

#include <string.h>

#include "daemon/rpc/session.h"
#include "proto/contract.h"

enum {
    /* A client that does not read its replies gets no more until it does. */
    MAX_UNSENT_BYTES = 1 << 20,
    /* After this long on one client's requests, the others get their turn. */
    TURN_NS = 200 * 1000,
    /* Larger buffers are given back when they empty. */
    MAX_IDLE_BUFFER_BYTES = 16 << 10,
    KEEPALIVE_SECONDS = 60,
};

struct connection {
    uv_tcp_t socket;
    /* Runs while requests wait only for their turn. */
    uv_idle_t next_turn;
    uv_write_t write;
    int open_handles;
    struct server *server;
    struct session *session;
    /* NULL for plain TCP. */
    SSL *tls;
    bool has_received;
    uint64_t opened_ms;
    /* As the server has counted them. */
    size_t buffered_bytes;
    /* Received, from `consumed` on not yet handled. */
    GByteArray *input;
    size_t consumed;
    /* Replies to send, and those that libuv is sending. */
    GByteArray *output;
    GByteArray *writing;
    bool reading;
    /* The client has finished sending. */
    bool at_end;
    /* No more requests are taken. */
    bool winding_down;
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
    session_close(connection->session);
    g_queue_unlink(&connection->server->connections, &connection->link);
    server_notice_departure(connection->server);
    g_byte_array_unref(connection->input);
    g_byte_array_unref(connection->output);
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
}

static void empty_buffer(GByteArray **buffer)
{
    if ((*buffer)->len <= MAX_IDLE_BUFFER_BYTES) {
        g_byte_array_set_size(*buffer, 0);
        return;
    }
    g_byte_array_unref(*buffer);
    *buffer = g_byte_array_new();
}

static void queue_reply(void *data, const struct reply *reply)
{
    GByteArray *output = ((struct connection *)data)->output;
    guint start = output->len;
    g_byte_array_set_size(output, start + FRAME_HEADER_BYTES);
    reply_append(reply, output);
    uint32_t length = GUINT32_TO_BE(output->len - start - FRAME_HEADER_BYTES);
    memcpy(output->data + start, &length, sizeof(length));
}

static void serve(struct connection *connection, const uint8_t *fresh, size_t length);

static void resume(void *connection)
{
    serve(connection, NULL, 0);
}

static void after_write(uv_write_t *write, int status)
{
    struct connection *connection = write->handle->data;
    g_clear_pointer(&connection->writing, g_byte_array_unref);
    if (status < 0)
        connection_close(connection);
    resume(connection);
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
    return true;
}

static void flush(struct connection *connection)
{
    if (connection->writing)
        return;
    if (connection->tls) {
        GByteArray *sealed = tls_seal(connection->tls, connection->output);
        if (!transmit(connection, sealed))
            g_byte_array_unref(sealed);
    } else if (transmit(connection, connection->output)) {
        connection->output = g_byte_array_new();
    }
    empty_buffer(&connection->output);
}

static bool can_take_request(const struct connection *connection, int64_t length)
{
    size_t unsent = connection->output->len + (connection->writing ? connection->writing->len : 0);
    return !connection->winding_down && unsent < MAX_UNSENT_BYTES &&
           session_is_ready(connection->session) &&
           session_make_room(connection->session, (size_t)length);
}

/* The length of the request at the front, or -1 if more bytes must come before anything is done. */
static int64_t next_request_length(const struct connection *connection, const uint8_t *bytes,
                                   size_t available)
{
    uint32_t length;
    if (available < sizeof(length))
        return -1;
    memcpy(&length, bytes, sizeof(length));
    length = GUINT32_FROM_BE(length);
    return length > session_max_request(connection->session) || available - sizeof(length) >= length
               ? (int64_t)length
               : -1;
}

/* Takes `error` over. */
static void turn_away(struct connection *connection, GError *error)
{
    session_refuse(connection->session, error);
    connection->winding_down = true;
}

/* There is no telling where the next frame begins. */
static void refuse_frame(struct connection *connection, uint32_t length)
{
    GError *error = NULL;
    if (session_needs_token(connection->session))
        (void)FAIL(&error, UNAUTHENTICATED, "this enad needs a token: authenticate first");
    else
        (void)FAIL(&error, LIMIT_EXCEEDED,
                   "a frame of %u bytes is over the limit of %zu; a frame is a 4-byte big-endian "
                   "length and one Request",
                   length, session_max_request(connection->session));
    turn_away(connection, error);
}

/* Returns how many bytes it used. */
static size_t take_requests(struct connection *connection, const uint8_t *bytes, size_t available)
{
    size_t used = 0;
    uint64_t turn_end = 0;
    for (int64_t length;
         (length = next_request_length(connection, bytes + used, available - used)) >= 0 &&
         can_take_request(connection, length);) {
        if ((size_t)length > session_max_request(connection->session)) {
            refuse_frame(connection, (uint32_t)length);
            break;
        }
        /* A lone request, the usual case, needs no clock. */
        if (used > 0 && turn_end == 0)
            turn_end = uv_hrtime() + TURN_NS;
        else if (used > 0 && uv_hrtime() > turn_end)
            break;
        session_submit(connection->session, bytes + used + FRAME_HEADER_BYTES, (size_t)length);
        used += FRAME_HEADER_BYTES + (size_t)length;
    }
    return used;
}

static void take_input(struct connection *connection, const uint8_t *fresh, size_t length)
{
    GByteArray *input = connection->input;
    if (input->len == 0) {
        size_t used = length ? take_requests(connection, fresh, length) : 0;
        if (used < length)
            g_byte_array_append(input, fresh + used, (guint)(length - used));
        return;
    }
    if (length) {
        g_byte_array_remove_range(input, 0, (guint)connection->consumed);
        connection->consumed = 0;
        g_byte_array_append(input, fresh, (guint)length);
    }
    connection->consumed += take_requests(connection, input->data + connection->consumed,
                                          input->len - connection->consumed);
    if (connection->consumed == input->len) {
        empty_buffer(&connection->input);
        connection->consumed = 0;
    }
}

static void lend_buffer(uv_handle_t *handle, G_GNUC_UNUSED size_t wanted, uv_buf_t *buffer)
{
    struct server *server = ((struct connection *)handle->data)->server;
    *buffer = uv_buf_init((char *)server->read_buffer, sizeof(server->read_buffer));
}

static void decrypt(struct connection *connection, const uint8_t *bytes, size_t length)
{
    g_autoptr(GByteArray) plain = g_byte_array_new();
    if (connection->has_received || tls_may_begin_with(bytes[0])) {
        connection->at_end |= !tls_receive(connection->tls, bytes, length, plain);
    } else {
        GError *error = NULL;
        (void)FAIL(&error, UNAUTHENTICATED, "this enad speaks only TLS");
        g_clear_pointer(&connection->tls, SSL_free);
        turn_away(connection, error);
    }
    connection->has_received = true;
    serve(connection, plain->data, plain->len);
}

static void after_read(uv_stream_t *stream, ssize_t length, const uv_buf_t *buffer)
{
    struct connection *connection = stream->data;
    connection->at_end |= length == UV_EOF;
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

static void take_turn(uv_idle_t *idle)
{
    resume(idle->data);
}

static void count_buffers(struct connection *connection)
{
    size_t bytes = (size_t)connection->input->len + connection->output->len +
                   (connection->writing ? connection->writing->len : 0);
    connection->server->buffered_bytes += bytes - connection->buffered_bytes;
    connection->buffered_bytes = bytes;
    server_notice_growth(connection->server);
}

/* Does all that can be done now, and arranges to be called when more can. */
static void serve(struct connection *connection, const uint8_t *fresh, size_t length)
{
    if (is_closed(connection))
        return;
    take_input(connection, fresh, length);
    if (!connection->writing && !connection->winding_down)
        session_send_news(connection->session);
    connection->winding_down |= session_is_expelled(connection->session);
    flush(connection);
    if (!is_closed(connection))
        count_buffers(connection);
    if (is_closed(connection))
        return;
    const GByteArray *input = connection->input;
    int64_t next_length = connection->winding_down || input->len == 0
                              ? -1
                              : next_request_length(connection, input->data + connection->consumed,
                                                    input->len - connection->consumed);
    bool has_request = next_length >= 0;
    bool expects_more = !connection->at_end && !connection->winding_down;
    set_reading(connection, expects_more && !has_request);
    if (has_request && can_take_request(connection, next_length))
        uv_idle_start(&connection->next_turn, take_turn);
    else
        uv_idle_stop(&connection->next_turn);
    /* One that has lost its token may not linger by leaving its replies unread. */
    bool waits_for_reader = connection->writing && !session_is_expelled(connection->session);
    if (!expects_more && !has_request && !waits_for_reader && session_is_idle(connection->session))
        connection_close(connection);
}

void connection_wind_down(struct connection *connection)
{
    connection->winding_down = true;
    resume(connection);
}

struct connection_facts connection_facts(const struct connection *connection)
{
    return (struct connection_facts){connection->opened_ms,
                                     session_has_been_served(connection->session),
                                     connection->buffered_bytes};
}

void connection_accept(struct server *server, bool welcome)
{
    struct connection *connection = g_new(struct connection, 1);
    *connection = (struct connection){
        .open_handles = 2,
        .server = server,
        .session =
            session_new(server->service, (struct session_peer){queue_reply, resume, connection}),
        .tls = server->options.tls && welcome ? tls_accept(server->options.tls) : NULL,
        .opened_ms = uv_now(server->service->loop),
        .input = g_byte_array_new(),
        .output = g_byte_array_new(),
        .link.data = connection,
    };
    uv_tcp_init(server->service->loop, &connection->socket);
    uv_idle_init(server->service->loop, &connection->next_turn);
    connection->socket.data = connection;
    connection->next_turn.data = connection;
    g_queue_push_tail_link(&server->connections, &connection->link);
    server->open_connections++;
    if (uv_accept((uv_stream_t *)&server->listener, stream_of(connection)) < 0) {
        connection_close(connection);
        return;
    }
    uv_tcp_nodelay(&connection->socket, true);
    uv_tcp_keepalive(&connection->socket, true, KEEPALIVE_SECONDS);
    if (!welcome) {
        GError *error = NULL;
        (void)FAIL(&error, LIMIT_EXCEEDED, "enad already has its limit of %u connections",
                   server->options.max_connections);
        turn_away(connection, error);
    }
    resume(connection);
}
