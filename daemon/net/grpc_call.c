#include "daemon/net/grpc_call.h"

#include <string.h>

#include "daemon/net/reflection.h"
#include "daemon/rpc/session.h"
#include "health.pb-c.h"
#include "proto/contract.h"

#define HEALTH(name) GRPC__HEALTH__V1__HEALTH_CHECK_RESPONSE__SERVING_STATUS__##name
#define PLANNER enad__v1__planner__descriptor

enum {
    /* Half of the workers. Cheap plans and writes go past these. */
    MAX_OCCUPYING_CALLS = 2,
    /* For health and reflection. */
    MAX_SMALL_REQUEST_BYTES = 4 << 10,
    /* Roughly what a call takes here, in nghttp2 and in its session. */
    BYTES_PER_CALL = 1 << 10,
};

enum method {
    METHOD_UNKNOWN,
    METHOD_UNARY,
    METHOD_WATCH,
    METHOD_HEALTH_CHECK,
    METHOD_HEALTH_WATCH,
    METHOD_REFLECTION,
};

static const struct {
    const char *path;
    enum method method;
} STANDARD_METHODS[] = {
    {"/grpc.health.v1.Health/Check", METHOD_HEALTH_CHECK},
    {"/grpc.health.v1.Health/Watch", METHOD_HEALTH_WATCH},
    {"/grpc.reflection.v1.ServerReflection/ServerReflectionInfo", METHOD_REFLECTION},
    {"/grpc.reflection.v1alpha.ServerReflection/ServerReflectionInfo", METHOD_REFLECTION},
};

struct grpc_call {
    struct channel *channel;
    struct stream *stream;
    enum method method;
    /* For the Planner: the number of the call's field in Request. */
    uint32_t field;
    /* NULL for the health service, which needs no token. */
    struct session *session;
    size_t invited_bytes;
    /* Its one request has been taken. */
    bool has_started;
    /* As the channel has counted it. */
    bool is_running, is_occupying;
    /* It has been tried on the loop alone, in vain. */
    bool needs_thread;
    bool may_have_news;
    bool is_abandoned;
    bool has_reported_serving;
};

/* 0 if the path is no method of the Planner. */
static uint32_t find_field(const char *path)
{
    size_t prefix = strlen(PLANNER.name);
    if (*path != '/' || strncmp(path + 1, PLANNER.name, prefix) != 0 || path[1 + prefix] != '/')
        return 0;
    const ProtobufCMethodDescriptor *method =
        protobuf_c_service_descriptor_get_method_by_name(&PLANNER, path + 1 + prefix + 1);
    const ProtobufCMessageDescriptor *request = &enad__v1__request__descriptor;
    for (unsigned i = 0; method && i < request->n_fields; i++)
        if (request->fields[i].descriptor == method->input)
            return request->fields[i].id;
    return 0;
}

static void find_method(struct grpc_call *call)
{
    call->field = find_field(call->stream->path);
    const struct call_type *type = exchange_find_call(call->field);
    if (type)
        call->method = type->watches ? METHOD_WATCH : METHOD_UNARY;
    for (size_t i = 0; i < G_N_ELEMENTS(STANDARD_METHODS) && !call->method; i++)
        if (g_str_equal(call->stream->path, STANDARD_METHODS[i].path))
            call->method = STANDARD_METHODS[i].method;
}

static void withdraw_invitation(struct grpc_call *call)
{
    call->channel->invited_bytes -= call->invited_bytes;
    call->invited_bytes = 0;
}

static void send_reply(void *data, const struct reply *reply)
{
    struct grpc_call *call = data;
    call->channel->running -= call->is_running;
    call->channel->occupying -= call->is_occupying;
    call->is_running = call->is_occupying = false;
    stream_send(call->stream, reply);
    if (call->method == METHOD_UNARY)
        stream_end(call->stream, GRPC_OK, NULL);
    call->channel->reply_bytes += grpc_call_facts(call).reply_bytes;
}

/* Not at once: that could close sessions while the service is going through them. */
static void resume(void *data)
{
    struct grpc_call *call = data;
    call->may_have_news = true;
    call->channel->carrier->resume_soon(call->channel->carrier);
}

/* Takes `error` over. The session counts it among the daemon's errors. */
static void refuse(struct grpc_call *call, GError *error)
{
    if (call->session) {
        session_refuse(call->session, error);
        return;
    }
    stream_end(call->stream, error->code, error->message);
    g_error_free(error);
}

static void open_session(struct grpc_call *call)
{
    struct channel *channel = call->channel;
    const char *secret = call->stream->secret;
    const struct token *caller = secret && channel->service->tokens
                                     ? bearer_present(&channel->bearer, channel->service, secret)
                                     : NULL;
    call->session = session_new_for_call(channel->service,
                                         (struct session_peer){send_reply, resume, call}, caller);
    GError *error = NULL;
    if (session_needs_token(call->session))
        (void)FAIL(&error, UNAUTHENTICATED, "%s",
                   secret
                       ? "the token is not known, or has been revoked"
                       : "this enad needs a token, as the metadata 'authorization: Bearer TOKEN'");
    else if (call->method == METHOD_UNKNOWN)
        (void)FAIL(&error, UNKNOWN_CALL, "this enad has no method %s", call->stream->path);
    if (error)
        refuse(call, error);
}

struct grpc_call *grpc_call_new(struct channel *channel, struct stream *stream)
{
    struct grpc_call *call = g_new(struct grpc_call, 1);
    *call = (struct grpc_call){channel, .stream = stream};
    if (stream->is_ended)
        return call;
    find_method(call);
    if (call->method != METHOD_HEALTH_CHECK && call->method != METHOD_HEALTH_WATCH)
        open_session(call);
    channel->has_been_served |= !stream->is_ended;
    return call;
}

void grpc_call_free(struct grpc_call *call)
{
    withdraw_invitation(call);
    g_clear_pointer(&call->session, session_close);
    stream_free(call->stream);
    g_free(call);
}

static void send_health(struct grpc_call *call,
                        Grpc__Health__V1__HealthCheckResponse__ServingStatus status)
{
    Grpc__Health__V1__HealthCheckResponse response = GRPC__HEALTH__V1__HEALTH_CHECK_RESPONSE__INIT;
    response.status = status;
    call->has_reported_serving = status == HEALTH(SERVING);
    stream_send(call->stream, &(struct reply){.message = &response.base});
}

static void report_health(struct grpc_call *call, const char *service)
{
    bool is_known = !*service || g_str_equal(service, PLANNER.name);
    if (!is_known && call->method == METHOD_HEALTH_CHECK)
        stream_end(call->stream, GRPC_NOT_FOUND, "the service must be enad.v1.Planner, or empty");
    send_health(call, is_known ? HEALTH(SERVING) : HEALTH(SERVICE_UNKNOWN));
    if (call->method == METHOD_HEALTH_CHECK)
        stream_end(call->stream, GRPC_OK, NULL);
}

static void answer_standard_request(struct grpc_call *call, const uint8_t *bytes, size_t length)
{
    struct pool pool = {0};
    GError *error = NULL;
    if (call->method == METHOD_REFLECTION) {
        const ProtobufCMessage *answer = reflection_answer(&pool, bytes, length, &error);
        if (answer)
            send_reply(call, &(struct reply){.message = answer});
    } else {
        const Grpc__Health__V1__HealthCheckRequest *request = pool_unpack(
            &pool, &grpc__health__v1__health_check_request__descriptor, bytes, length, &error);
        if (request)
            report_health(call, request->service);
    }
    if (error)
        refuse(call, error);
    pool_clear(&pool);
}

static bool submit(struct grpc_call *call, const uint8_t *bytes, size_t length)
{
    struct channel *channel = call->channel;
    bool may_occupy = channel->occupying < MAX_OCCUPYING_CALLS;
    if (channel->running >= MAX_STREAMS || (call->needs_thread && !may_occupy) ||
        !session_make_room(call->session, length))
        return false;
    call->needs_thread =
        !session_submit_call(call->session, call->field, bytes, length, may_occupy);
    call->is_running = !session_is_idle(call->session);
    call->is_occupying = session_is_occupying(call->session);
    channel->running += call->is_running;
    channel->occupying += call->is_occupying;
    return !call->needs_thread;
}

/* Returns false if the request must wait. */
static bool start(struct grpc_call *call, size_t length)
{
    struct stream *stream = call->stream;
    const uint8_t *bytes = stream->input->data + MESSAGE_HEADER_BYTES;
    bool is_reflection = call->method == METHOD_REFLECTION;
    if (call->session && (call->channel->reply_bytes >= MAX_UNSENT_BYTES || stream->output->len))
        return false;
    if (!call->field)
        answer_standard_request(call, bytes, length);
    else if (!submit(call, bytes, length))
        return false;
    call->has_started = !is_reflection;
    stream_consume(stream, length, is_reflection);
    withdraw_invitation(call);
    return true;
}

/* A connection's large requests together hold no more than the largest may. */
static void invite(struct grpc_call *call, size_t length)
{
    struct channel *channel = call->channel;
    if (length <= MAX_UNINVITED_BYTES || call->invited_bytes)
        return;
    if (channel->invited_bytes + length > session_max_request(call->session)) {
        channel->has_waiting_call = true;
        return;
    }
    call->invited_bytes = length;
    channel->invited_bytes += length;
    stream_invite(call->stream, length);
}

static bool check_length(struct grpc_call *call, int64_t length)
{
    size_t limit = call->field ? session_max_request(call->session) : MAX_SMALL_REQUEST_BYTES;
    GError *error = NULL;
    if (length <= (int64_t)limit)
        return true;
    (void)FAIL(&error, LIMIT_EXCEEDED, "a message of %zu bytes is over the limit of %zu",
               (size_t)length, limit);
    refuse(call, error);
    return false;
}

static bool take_request(struct grpc_call *call)
{
    struct stream *stream = call->stream;
    int64_t length = stream_next_length(stream);
    if (stream->is_ended || !check_length(call, length))
        return true;
    bool takes_many = call->method == METHOD_REFLECTION;
    int64_t surplus = (int64_t)stream->input->len - MESSAGE_HEADER_BYTES - MAX(length, 0);
    if (surplus >= 0 && (takes_many || (surplus == 0 && stream->is_input_complete))) {
        bool has_started = start(call, (size_t)length);
        call->channel->has_waiting_call |= !has_started || takes_many;
        return has_started;
    }
    if (surplus > 0)
        stream_end(stream, GRPC_INTERNAL, "this method takes exactly one message");
    else if (!stream->is_input_complete)
        invite(call, (size_t)MAX(length, 0));
    else if (takes_many && stream->input->len == 0)
        stream_end(stream, GRPC_OK, NULL);
    else
        stream_end(stream, GRPC_INTERNAL, "the request ended without a whole message");
    return stream->is_ended;
}

/* A slow reader gets nothing until it has read the last, and then only the latest. */
static bool send_news(struct grpc_call *call)
{
    if (call->stream->output->len || call->channel->carrier->sending_bytes) {
        call->channel->has_waiting_call = true;
        return false;
    }
    call->may_have_news = false;
    session_send_news(call->session);
    return true;
}

bool grpc_call_advance(struct grpc_call *call)
{
    struct stream *stream = call->stream;
    if (stream->deadline_us && !stream->is_closed &&
        g_get_monotonic_time() >= stream->deadline_us) {
        stream->deadline_us = 0;
        stream_abort(stream, GRPC_DEADLINE_EXCEEDED, "the deadline has passed");
    }
    bool has_acted = false;
    if (!stream->is_ended && !call->has_started)
        has_acted = take_request(call);
    else if (!stream->is_ended && call->method == METHOD_WATCH && call->may_have_news)
        has_acted = send_news(call);
    if (!stream->is_ended || call->is_abandoned)
        return has_acted;
    call->is_abandoned = true;
    withdraw_invitation(call);
    if (call->session)
        session_abandon(call->session);
    return true;
}

void grpc_call_wind_down(struct grpc_call *call, enum parting parting)
{
    bool stops = parting == PARTING_DAEMON_STOPS;
    if (stops && call->has_reported_serving)
        send_health(call, HEALTH(NOT_SERVING));
    if (!call->is_running)
        stream_end(call->stream, GRPC_UNAVAILABLE,
                   stops
                       ? "enad is stopping"
                       : "enad closes a connection that holds no token or has made no valid call");
}

struct grpc_call_facts grpc_call_facts(const struct grpc_call *call)
{
    const struct stream *stream = call->stream;
    return (struct grpc_call_facts){
        .is_over = stream->is_closed && !call->is_running,
        .has_valid_token = call->session && !session_needs_token(call->session),
        .deadline_us = stream->is_closed ? 0 : stream->deadline_us,
        .held_bytes =
            BYTES_PER_CALL + stream->metadata_bytes + stream->input->len + stream->output->len,
        /* A watch that nobody reads holds one reply, and must not hold up other calls. */
        .reply_bytes = call->method == METHOD_WATCH ? 0 : stream->output->len,
    };
}
