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
    g_free(connection);
}

void connection_close(struct connection *connection)
{
    if (is_closed(connection))
        return;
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

static void flush(struct connection *connection)
{
    if (connection->writing || connection->output->len == 0)
        return;
    uv_buf_t buffer = uv_buf_init((char *)connection->output->data, connection->output->len);
    int written = uv_try_write(stream_of(connection), &buffer, 1);
    if (written == (int)buffer.len) {
        empty_buffer(&connection->output);
        return;
    }
    buffer.base += MAX(written, 0);
    buffer.len -= (size_t)MAX(written, 0);
    if ((written < 0 && written != UV_EAGAIN) ||
        uv_write(&connection->write, stream_of(connection), &buffer, 1, after_write) < 0) {
        connection_close(connection);
        return;
    }
    connection->writing = connection->output;
    connection->output = g_byte_array_new();
}

static bool can_take_request(const struct connection *connection)
{
    size_t unsent = connection->output->len + (connection->writing ? connection->writing->len : 0);
    return !connection->winding_down && unsent < MAX_UNSENT_BYTES &&
           session_is_ready(connection->session);
}

/* The length of the request at the front, or -1 if more bytes must come before anything is done. */
static int64_t next_request_length(const uint8_t *bytes, size_t available)
{
    uint32_t length;
    if (available < sizeof(length))
        return -1;
    memcpy(&length, bytes, sizeof(length));
    length = GUINT32_FROM_BE(length);
    return length > MAX_FRAME_BYTES || available - sizeof(length) >= length ? (int64_t)length : -1;
}

static void refuse_frame(struct connection *connection, uint32_t length)
{
    GError *error = NULL;
    (void)FAIL(&error, LIMIT_EXCEEDED,
               "a frame of %u bytes is over the limit of %d; a frame is a 4-byte big-endian length "
               "and one Request",
               length, MAX_FRAME_BYTES);
    session_refuse(connection->session, error);
    /* There is no telling where the next frame begins. */
    connection->winding_down = true;
}

/* Returns how many bytes it used. */
static size_t take_requests(struct connection *connection, const uint8_t *bytes, size_t available)
{
    size_t used = 0;
    uint64_t turn_end = 0;
    for (int64_t length; can_take_request(connection) &&
                         (length = next_request_length(bytes + used, available - used)) >= 0;) {
        if (length > MAX_FRAME_BYTES) {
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

static void after_read(uv_stream_t *stream, ssize_t length, const uv_buf_t *buffer)
{
    struct connection *connection = stream->data;
    connection->at_end |= length == UV_EOF;
    if (length < 0 && length != UV_EOF)
        connection_close(connection);
    serve(connection, (const uint8_t *)buffer->base, (size_t)MAX(length, 0));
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

/* Does all that can be done now, and arranges to be called when more can. */
static void serve(struct connection *connection, const uint8_t *fresh, size_t length)
{
    if (is_closed(connection))
        return;
    take_input(connection, fresh, length);
    if (!connection->writing && !connection->winding_down)
        session_send_news(connection->session);
    flush(connection);
    if (is_closed(connection))
        return;
    const GByteArray *input = connection->input;
    bool has_request = !connection->winding_down && input->len > 0 &&
                       next_request_length(input->data + connection->consumed,
                                           input->len - connection->consumed) >= 0;
    bool expects_more = !connection->at_end && !connection->winding_down;
    set_reading(connection, expects_more && !has_request);
    if (has_request && can_take_request(connection))
        uv_idle_start(&connection->next_turn, take_turn);
    else
        uv_idle_stop(&connection->next_turn);
    if (!expects_more && !has_request && !connection->writing &&
        session_is_idle(connection->session))
        connection_close(connection);
}

void connection_wind_down(struct connection *connection)
{
    connection->winding_down = true;
    resume(connection);
}

void connection_accept(struct server *server)
{
    struct connection *connection = g_new(struct connection, 1);
    *connection = (struct connection){
        .open_handles = 2,
        .server = server,
        .session =
            session_new(server->service, (struct session_peer){queue_reply, resume, connection}),
        .input = g_byte_array_new(),
        .output = g_byte_array_new(),
        .link.data = connection,
    };
    uv_tcp_init(server->service->loop, &connection->socket);
    uv_idle_init(server->service->loop, &connection->next_turn);
    connection->socket.data = connection;
    connection->next_turn.data = connection;
    g_queue_push_tail_link(&server->connections, &connection->link);
    if (uv_accept((uv_stream_t *)&server->listener, stream_of(connection)) < 0) {
        connection_close(connection);
        return;
    }
    uv_tcp_nodelay(&connection->socket, true);
    uv_tcp_keepalive(&connection->socket, true, KEEPALIVE_SECONDS);
    set_reading(connection, true);
}
