#include "daemon/net/grpc_stream.h"

#include <nghttp2/nghttp2.h>
#include <string.h>

enum {
    HTTP2_HEADER_BYTES = 9,
    MAX_METADATA_BYTES = 16 << 10,
    /* HTTP/2 counts this much more for each header. */
    BYTES_PER_HEADER = 32,
    /* Escaped, it still fits in the 8 KiB of metadata that clients accept. */
    MAX_EXPLANATION_BYTES = 2000,
    /* The streams' own windows are what bounds the input. */
    CONNECTION_WINDOW_BYTES = 32 << 20,
    /* Messages leave room below MAX_UNSENT_BYTES, so that pings and cancellations are still read.
     */
    MAX_UNSENT_DATA_BYTES = MAX_UNSENT_BYTES / 4,
    /* Each missed deadline is a reset, and a control loop can outrun nghttp2's own 33 a second. */
    MAX_RESETS_PER_SECOND = 1000,
    MAX_RESET_BURST = 10 * MAX_RESETS_PER_SECOND,
};

#define HEADER(name, value)                                                                        \
    ((nghttp2_nv){(uint8_t *)(name), (uint8_t *)(value), strlen(name), strlen(value),              \
                  NGHTTP2_NV_FLAG_NO_COPY_NAME})
#define RESPONSE_HEADERS HEADER(":status", "200"), HEADER("content-type", "application/grpc")

struct transport {
    nghttp2_session *http2;
    struct carrier *carrier;
    void (*accept)(void *data, struct stream *stream);
    void *data;
    /* The stream whose headers are arriving. */
    struct stream *opening;
    /* Of the frame that is arriving, or at first of the preface. */
    size_t frame_bytes_left;
    bool skips_frame;
    uint32_t newest_id;
    bool is_paused;
    bool is_broken;
};

void stream_free(struct stream *stream)
{
    g_free(stream->path);
    g_free(stream->secret);
    g_free(stream->explanation);
    g_byte_array_unref(stream->input);
    g_byte_array_unref(stream->output);
    g_free(stream);
}

static void release(GByteArray *buffer)
{
    g_free(g_byte_array_steal(buffer, NULL));
}

static void submit_status(struct stream *stream)
{
    char number[] = {(char)('0' + stream->status / 10), (char)('0' + stream->status % 10), '\0'};
    const nghttp2_nv headers[] = {
        RESPONSE_HEADERS,
        HEADER("grpc-accept-encoding", "identity"),
        HEADER("grpc-status", number + (stream->status < 10)),
        HEADER("grpc-message", stream->explanation ? stream->explanation : ""),
    };
    size_t first = stream->has_responded ? G_N_ELEMENTS(headers) - 2 : 0;
    nghttp2_submit_trailer(stream->transport->http2, stream->id, headers + first,
                           G_N_ELEMENTS(headers) - first - !stream->explanation);
}

void stream_end(struct stream *stream, enum grpc_status status, const char *explanation)
{
    if (stream->is_ended)
        return;
    stream->is_ended = true;
    stream->status = status;
    release(stream->input);
    if (explanation) {
        g_autofree char *text =
            g_utf8_make_valid(explanation, (gssize)strnlen(explanation, MAX_EXPLANATION_BYTES));
        stream->explanation =
            g_uri_escape_string(g_strstrip(text), " !\"#$&'()*+,/:;<=>?@[\\]^`{|}", false);
    }
    if (stream->output->len == 0)
        submit_status(stream);
}

void stream_abort(struct stream *stream, enum grpc_status status, const char *explanation)
{
    if (stream->output->len)
        nghttp2_submit_rst_stream(stream->transport->http2, 0, stream->id, NGHTTP2_CANCEL);
    stream_end(stream, status, explanation);
}

static ssize_t give_output(G_GNUC_UNUSED nghttp2_session *http2, G_GNUC_UNUSED int32_t id,
                           uint8_t *buffer, size_t room, uint32_t *flags,
                           nghttp2_data_source *source, void *data)
{
    struct transport *transport = data;
    struct stream *stream = source->ptr;
    transport->is_paused = carrier_unsent(transport->carrier) >= MAX_UNSENT_DATA_BYTES;
    if (transport->is_paused)
        return NGHTTP2_ERR_PAUSE;
    size_t length = MIN(room, stream->output->len - stream->sent);
    memcpy(buffer, stream->output->data + stream->sent, length);
    stream->sent += length;
    if (stream->sent < stream->output->len)
        return (ssize_t)length;
    *flags |= NGHTTP2_DATA_FLAG_EOF;
    release(stream->output);
    stream->sent = 0;
    if (stream->is_ended && stream->is_grpc)
        submit_status(stream);
    return (ssize_t)length;
}

void stream_send(struct stream *stream, const struct reply *reply)
{
    if (stream->is_ended)
        return;
    GByteArray *output = stream->output;
    guint start = output->len;
    g_byte_array_set_size(output, start + MESSAGE_HEADER_BYTES);
    const Enad__V1__Error *error = reply_append_result(reply, output);
    if (error) {
        g_byte_array_set_size(output, start);
        stream_end(stream, error->code ? (enum grpc_status)error->code : GRPC_UNKNOWN,
                   error->message);
        return;
    }
    uint32_t length = GUINT32_TO_BE(output->len - start - MESSAGE_HEADER_BYTES);
    output->data[start] = 0;
    memcpy(output->data + start + 1, &length, sizeof(length));
    nghttp2_session *http2 = stream->transport->http2;
    const nghttp2_nv headers[] = {RESPONSE_HEADERS};
    if (!stream->has_responded)
        nghttp2_submit_headers(http2, 0, stream->id, NULL, headers, G_N_ELEMENTS(headers), NULL);
    stream->has_responded = true;
    if (start == 0)
        nghttp2_submit_data(http2, 0, stream->id,
                            &(nghttp2_data_provider){{.ptr = stream}, give_output});
}

static uint32_t read_number(const uint8_t *bytes)
{
    uint32_t number;
    memcpy(&number, bytes, sizeof(number));
    return GUINT32_FROM_BE(number);
}

int64_t stream_next_length(struct stream *stream)
{
    if (stream->input->len < MESSAGE_HEADER_BYTES)
        return -1;
    if (stream->input->data[0]) {
        stream_end(stream, GRPC_UNIMPLEMENTED,
                   "enad takes no compressed messages: turn compression off");
        return -1;
    }
    return read_number(stream->input->data + 1);
}

void stream_invite(struct stream *stream, size_t length)
{
    nghttp2_submit_window_update(stream->transport->http2, 0, stream->id, (int32_t)length);
}

void stream_consume(struct stream *stream, size_t length, bool wants_more)
{
    if (!wants_more || stream->is_ended) {
        release(stream->input);
        return;
    }
    g_byte_array_remove_range(stream->input, 0, (guint)(MESSAGE_HEADER_BYTES + length));
    nghttp2_session_consume_stream(stream->transport->http2, stream->id,
                                   MESSAGE_HEADER_BYTES + length);
}

/* One is left over if its headers were refused. nghttp2 resets it. */
static void drop_opening(struct transport *transport)
{
    if (transport->opening)
        nghttp2_session_set_stream_user_data(transport->http2, transport->opening->id, NULL);
    g_clear_pointer(&transport->opening, stream_free);
}

static int begin_headers(nghttp2_session *http2, const nghttp2_frame *frame, void *data)
{
    struct transport *transport = data;
    if (frame->headers.cat != NGHTTP2_HCAT_REQUEST)
        return 0;
    drop_opening(transport);
    transport->opening = g_new(struct stream, 1);
    *transport->opening = (struct stream){
        transport, frame->hd.stream_id, .input = g_byte_array_new(), .output = g_byte_array_new()};
    return nghttp2_session_set_stream_user_data(http2, frame->hd.stream_id, transport->opening);
}

/* Up to eight digits and a unit. Returns -1 for anything else. */
static int64_t read_deadline(const char *timeout)
{
    static const char UNITS[] = "HMSmun";
    static const double MICROSECONDS[] = {3600e6, 60e6, 1e6, 1e3, 1, 1e-3};
    size_t digits = strspn(timeout, "0123456789");
    const char *unit = strchr(UNITS, timeout[digits]);
    if (digits < 1 || digits > 8 || !unit || !*unit || timeout[digits + 1])
        return -1;
    double count = (double)g_ascii_strtoull(timeout, NULL, 10);
    return g_get_monotonic_time() + (int64_t)(count * MICROSECONDS[unit - UNITS]);
}

static bool is_grpc_type(const char *type)
{
    if (!g_str_has_prefix(type, "application/grpc"))
        return false;
    type += strlen("application/grpc");
    type += g_str_has_prefix(type, "+proto") ? strlen("+proto") : 0;
    return *type == '\0' || *type == ';';
}

static int take_header(G_GNUC_UNUSED nghttp2_session *http2, const nghttp2_frame *frame,
                       const uint8_t *name, size_t name_length, const uint8_t *bytes, size_t length,
                       G_GNUC_UNUSED uint8_t flags, void *data)
{
    struct transport *transport = data;
    struct stream *stream = transport->opening;
    const char *value = (const char *)bytes;
    /* A gRPC client sends no trailers. */
    if (frame->headers.cat != NGHTTP2_HCAT_REQUEST)
        return NGHTTP2_ERR_TEMPORAL_CALLBACK_FAILURE;
    stream->metadata_bytes += name_length + length + BYTES_PER_HEADER;
    if (stream->metadata_bytes > MAX_METADATA_BYTES) {
        nghttp2_submit_rst_stream(transport->http2, 0, stream->id, NGHTTP2_ENHANCE_YOUR_CALM);
        return NGHTTP2_ERR_TEMPORAL_CALLBACK_FAILURE;
    }
    if (g_str_equal(name, ":path"))
        stream->path = g_strdup(value);
    else if (g_str_equal(name, ":method"))
        stream->is_post = g_str_equal(value, "POST");
    else if (g_str_equal(name, "content-type"))
        stream->is_grpc = is_grpc_type(value);
    else if (g_str_equal(name, "grpc-timeout"))
        stream->deadline_us = read_deadline(value);
    else if (g_str_equal(name, "authorization") && !stream->secret &&
             g_ascii_strncasecmp(value, "Bearer ", strlen("Bearer ")) == 0)
        stream->secret = g_strchug(g_strdup(value + strlen("Bearer ")));
    return 0;
}

/* With a status that other HTTP clients do not take for success. */
static void refuse_other_protocol(struct stream *stream)
{
    const nghttp2_nv headers[] = {HEADER(":status", "415"), HEADER("content-type", "text/plain")};
    g_byte_array_append(stream->output, (const uint8_t *)NOT_A_WEB_SERVER,
                        strlen(NOT_A_WEB_SERVER));
    nghttp2_submit_response(stream->transport->http2, stream->id, headers, G_N_ELEMENTS(headers),
                            &(nghttp2_data_provider){{.ptr = stream}, give_output});
    stream->is_ended = true;
}

static void accept_stream(struct transport *transport)
{
    struct stream *stream = g_steal_pointer(&transport->opening);
    stream->is_grpc &= stream->is_post && stream->path;
    if (!stream->is_grpc)
        refuse_other_protocol(stream);
    if (stream->deadline_us < 0) {
        stream->deadline_us = 0;
        stream_end(stream, GRPC_INTERNAL, "grpc-timeout must be up to 8 digits and a unit");
    }
    transport->accept(transport->data, stream);
}

static bool ends_stream(const nghttp2_frame *frame)
{
    return (frame->hd.type == NGHTTP2_HEADERS || frame->hd.type == NGHTTP2_DATA) &&
           frame->hd.flags & NGHTTP2_FLAG_END_STREAM;
}

static int after_frame(nghttp2_session *http2, const nghttp2_frame *frame, void *data)
{
    struct transport *transport = data;
    struct stream *stream = nghttp2_session_get_stream_user_data(http2, frame->hd.stream_id);
    if (stream && frame->hd.type == NGHTTP2_HEADERS && stream == transport->opening)
        accept_stream(transport);
    if (stream && ends_stream(frame))
        stream->is_input_complete = true;
    return 0;
}

static int take_data(nghttp2_session *http2, G_GNUC_UNUSED uint8_t flags, int32_t id,
                     const uint8_t *bytes, size_t length, G_GNUC_UNUSED void *data)
{
    struct stream *stream = nghttp2_session_get_stream_user_data(http2, id);
    if (stream && !stream->is_ended)
        g_byte_array_append(stream->input, bytes, (guint)length);
    return nghttp2_session_consume_connection(http2, length);
}

/* A client that is still sending is told that it can stop. */
static int after_sending(nghttp2_session *http2, const nghttp2_frame *frame,
                         G_GNUC_UNUSED void *data)
{
    if (ends_stream(frame) && !nghttp2_session_get_stream_remote_close(http2, frame->hd.stream_id))
        nghttp2_submit_rst_stream(http2, 0, frame->hd.stream_id, NGHTTP2_NO_ERROR);
    return 0;
}

static int after_closing(nghttp2_session *http2, int32_t id, G_GNUC_UNUSED uint32_t code,
                         G_GNUC_UNUSED void *data)
{
    struct stream *stream = nghttp2_session_get_stream_user_data(http2, id);
    if (!stream)
        return 0;
    stream->is_ended = stream->is_closed = true;
    release(stream->input);
    release(stream->output);
    stream->sent = 0;
    return 0;
}

static nghttp2_session *open_http2(struct transport *transport)
{
    nghttp2_session_callbacks *callbacks = NULL;
    nghttp2_option *option = NULL;
    nghttp2_session *http2 = NULL;
    if (nghttp2_session_callbacks_new(&callbacks) < 0 || nghttp2_option_new(&option) < 0)
        g_error("out of memory");
    nghttp2_session_callbacks_set_on_begin_headers_callback(callbacks, begin_headers);
    nghttp2_session_callbacks_set_on_header_callback(callbacks, take_header);
    nghttp2_session_callbacks_set_on_frame_recv_callback(callbacks, after_frame);
    nghttp2_session_callbacks_set_on_data_chunk_recv_callback(callbacks, take_data);
    nghttp2_session_callbacks_set_on_frame_send_callback(callbacks, after_sending);
    nghttp2_session_callbacks_set_on_stream_close_callback(callbacks, after_closing);
    nghttp2_option_set_no_auto_window_update(option, true);
    nghttp2_option_set_no_closed_streams(option, true);
#ifdef NGHTTP2_LIMITS_RESETS
    nghttp2_option_set_stream_reset_rate_limit(option, MAX_RESET_BURST, MAX_RESETS_PER_SECOND);
#endif
    if (nghttp2_session_server_new2(&http2, callbacks, transport, option) < 0)
        g_error("out of memory");
    nghttp2_option_del(option);
    nghttp2_session_callbacks_del(callbacks);
    return http2;
}

struct transport *transport_new(struct carrier *carrier,
                                void (*accept)(void *data, struct stream *stream), void *data)
{
    struct transport *transport = g_new(struct transport, 1);
    *transport = (struct transport){open_http2(transport), carrier, accept, data,
                                    .frame_bytes_left = NGHTTP2_CLIENT_MAGIC_LEN};
    const nghttp2_settings_entry settings[] = {
        {NGHTTP2_SETTINGS_MAX_CONCURRENT_STREAMS, MAX_STREAMS},
        {NGHTTP2_SETTINGS_MAX_HEADER_LIST_SIZE, MAX_METADATA_BYTES},
    };
    nghttp2_submit_settings(transport->http2, 0, settings, G_N_ELEMENTS(settings));
    nghttp2_session_set_local_window_size(transport->http2, 0, 0, CONNECTION_WINDOW_BYTES);
    return transport;
}

void transport_free(struct transport *transport)
{
    drop_opening(transport);
    nghttp2_session_del(transport->http2);
    g_free(transport);
}

/* gRPC's C core resets a call that is cancelled before its headers have left. nghttp2 would end the
 * connection for that, with all its other calls, so it is not shown such a frame. */
static void begin_frame(struct transport *transport, const uint8_t *header)
{
    uint32_t length = read_number(header) >> CHAR_BIT;
    uint8_t type = header[3];
    uint32_t id = read_number(header + 5) & INT32_MAX;
    transport->frame_bytes_left = HTTP2_HEADER_BYTES + length;
    transport->skips_frame =
        type == NGHTTP2_RST_STREAM && length == sizeof(uint32_t) && id > transport->newest_id;
    if (type == NGHTTP2_HEADERS)
        transport->newest_id = MAX(transport->newest_id, id);
}

size_t transport_receive(struct transport *transport, const uint8_t *bytes, size_t length)
{
    size_t used = 0;
    while (used < length && !transport->is_broken) {
        if (transport->frame_bytes_left == 0 && length - used < HTTP2_HEADER_BYTES)
            return used;
        if (transport->frame_bytes_left == 0)
            begin_frame(transport, bytes + used);
        size_t part = MIN(length - used, transport->frame_bytes_left);
        transport->is_broken = !transport->skips_frame &&
                               nghttp2_session_mem_recv(transport->http2, bytes + used, part) < 0;
        transport->frame_bytes_left -= part;
        used += part;
    }
    return length;
}

bool transport_send(struct transport *transport)
{
    const uint8_t *bytes;
    ssize_t length;
    transport->is_paused = false;
    while (!transport->is_broken && (length = nghttp2_session_mem_send(transport->http2, &bytes))) {
        transport->is_broken = length < 0;
        g_byte_array_append(transport->carrier->output, bytes, (guint)MAX(length, 0));
    }
    return transport->is_paused;
}

void transport_go_away(struct transport *transport)
{
    nghttp2_submit_goaway(transport->http2, 0,
                          nghttp2_session_get_last_proc_stream_id(transport->http2),
                          NGHTTP2_NO_ERROR, NULL, 0);
}

bool transport_is_over(struct transport *transport)
{
    return transport->is_broken || (!nghttp2_session_want_read(transport->http2) &&
                                    !nghttp2_session_want_write(transport->http2));
}
