#include "daemon/rpc/session.h"

#include <sys/resource.h>
#include <unistd.h>

#include "daemon/rpc/calls.h"
#include "daemon/rpc/decision_log.h"
#include "proto/contract.h"

enum {
    /* Larger requests are decoded on a worker. */
    MAX_INLINE_REQUEST_BYTES = 32 << 10,
    MAX_INLINE_EFFORT_NS = 600 * 1000,
    MAX_STRANGER_REQUEST_BYTES = 4 << 10,
    MAX_OPEN_EXCHANGES = 1024,
    MAX_OPEN_BYTES = 4 << 20,
    /* How often a worker starts over on a newer version before it insists. */
    MAX_RESTARTS = 2,
    WORKER_NICENESS = 10,
};

enum stage {
    DECODING,
    /* Waiting for earlier calls. */
    HELD,
    RUNNING,
    ANSWERED,
};

struct exchange {
    struct job job;
    uv_work_t work;
    struct call call;
    struct session *session;
    enum stage stage;
    /* It has no request, only an error for the client. */
    bool is_refusal;
    uint64_t id;
    uint32_t field;
    uint8_t *bytes;
    size_t length;
    GList link;
};

struct session {
    struct service *service;
    struct session_peer peer;
    /* Not yet sent, oldest first. Only the last can be decoding or held. */
    GQueue exchanges;
    size_t open_bytes;
    /* The request to answer again, and what its last answer said. NULL if there is none. */
    struct closures *watched;
    uint64_t watch_id;
    bool waits_for_room;
    /* Its links in the service's queues. The second has no data while it is in none. */
    GList link;
    GList sleeper_link;
    /* The role is unspecified until a token has been accepted, and again once that is revoked. */
    struct token token;
    bool has_been_served;
    bool expelled;
    /* Workers read this. */
    atomic_bool closed;
};

struct session *session_new(struct service *service, struct session_peer peer)
{
    struct session *session = g_new0(struct session, 1);
    session->service = service;
    session->peer = peer;
    session->link.data = session;
    session->token =
        (struct token){g_strdup(""), .role = service->tokens ? ROLE(UNSPECIFIED) : ROLE(ADMIN)};
    g_queue_push_tail_link(&service->sessions, &session->link);
    service->session_count++;
    return session;
}

static void update_sleep(struct session *session)
{
    bool sleeps = session->watched || session->waits_for_room;
    if (sleeps && !session->sleeper_link.data)
        g_queue_push_tail_link(&session->service->sleepers, &session->sleeper_link);
    else if (!sleeps && session->sleeper_link.data)
        g_queue_unlink(&session->service->sleepers, &session->sleeper_link);
    session->sleeper_link.data = sleeps ? session : NULL;
}

void session_close(struct session *session)
{
    session->service->session_count--;
    session->closed = true;
    session->waits_for_room = false;
    g_clear_pointer(&session->watched, closures_unref);
    g_clear_pointer(&session->token.name, g_free);
    update_sleep(session);
    g_queue_unlink(&session->service->sessions, &session->link);
    if (session_is_idle(session))
        g_free(session);
}

bool session_is_idle(const struct session *session)
{
    return session->exchanges.length == 0;
}

static bool is_running_write(const struct exchange *exchange)
{
    return exchange->stage >= RUNNING && exchange->call.type && exchange->call.type->writes;
}

size_t session_max_request(const struct session *session)
{
    return session_needs_token(session) ? MAX_STRANGER_REQUEST_BYTES
                                        : session->service->budget.request;
}

static size_t large_bytes(size_t length)
{
    return length > MAX_INLINE_REQUEST_BYTES ? length : 0;
}

bool session_make_room(struct session *session, size_t length)
{
    const struct service *service = session->service;
    session->waits_for_room = large_bytes(length) && length <= session_max_request(session) &&
                              service->request_bytes + length > service->budget.requests;
    update_sleep(session);
    return !session->waits_for_room;
}

bool session_needs_token(const struct session *session)
{
    return session->token.role == ROLE(UNSPECIFIED);
}

bool session_has_been_served(const struct session *session)
{
    return session->has_been_served && !session_needs_token(session);
}

bool session_is_expelled(const struct session *session)
{
    return session->expelled;
}

bool session_is_ready(const struct session *session)
{
    if (session->expelled)
        return false;
    return session_is_idle(session) ||
           (is_running_write(session->exchanges.tail->data) &&
            session->exchanges.length < MAX_OPEN_EXCHANGES && session->open_bytes < MAX_OPEN_BYTES);
}

/* It concerns the session and not the memory, so it is handled here. */
static const struct call_type CALL_AUTHENTICATE = {.role = ROLE(UNSPECIFIED)};

static bool set_call(struct exchange *exchange, uint32_t field)
{
    struct call *call = &exchange->call;
    exchange->field = field;
    call->type =
        field == ENAD__V1__REQUEST__CALL_AUTHENTICATE ? &CALL_AUTHENTICATE : call_type_find(field);
    if (call->type)
        call->result = arena_message(&call->arena, protobuf_c_message_descriptor_get_field(
                                                       &enad__v1__response__descriptor, field)
                                                       ->descriptor);
    return call->type;
}

static void decode(struct exchange *exchange, const uint8_t *bytes)
{
    struct call *call = &exchange->call;
    GError **error = &exchange->job.error;
    Enad__V1__Request *request =
        arena_unpack(&call->arena, &enad__v1__request__descriptor, bytes, exchange->length, error);
    if (!request)
        return;
    exchange->id = request->id;
    if (!set_call(exchange, request->call_case)) {
        (void)FAIL(error, UNKNOWN_CALL, "the request holds no call that this enad knows");
        return;
    }
    /* All members of a oneof share one pointer. */
    call->request = request->imprint;
    if (call->role < call->type->role)
        (void)FAIL(error, PERMISSION_DENIED, "this call needs the role %s, and the token's is %s",
                   role_name(call->type->role), role_name(call->role));
    else if (arena_check_unpacked(call->request, error) && call->type->check)
        call->type->check(call, error);
}

static void keep_watching(struct session *session, const struct exchange *exchange)
{
    g_clear_pointer(&session->watched, closures_unref);
    session->watched = closures_ref(exchange->call.memory->closures);
    session->watch_id = exchange->id;
    update_sleep(session);
}

static void send_reply(struct exchange *exchange)
{
    const struct call *call = &exchange->call;
    struct reply reply = {exchange->id, exchange->field, .message = call->result};
    Enad__V1__Error error = ENAD__V1__ERROR__INIT;
    if (exchange->job.error) {
        error.code = exchange->job.error->code;
        error.message = exchange->job.error->message;
        reply =
            (struct reply){exchange->id, ENAD__V1__RESPONSE__RESULT_ERROR, .message = &error.base};
    } else if (call->answer) {
        reply.encoded = call->answer->response;
    } else if (call->type->watches && !exchange->session->expelled) {
        keep_watching(exchange->session, exchange);
    }
    exchange->session->peer.send(exchange->session->peer.data, &reply);
}

static void free_exchange(struct exchange *exchange)
{
    g_clear_pointer(&exchange->call.memory, memory_unref);
    g_clear_pointer(&exchange->call.past.closures, closures_unref);
    derived_unref(exchange->call.answer);
    g_clear_error(&exchange->job.error);
    arena_clear(&exchange->call.arena);
    g_free(exchange);
}

static bool think(struct exchange *exchange, int64_t nanoseconds, bool insists)
{
    struct call *call = &exchange->call;
    struct effort effort = {nanoseconds, insists, .abandoned = &exchange->session->closed};
    g_clear_pointer(&call->memory, memory_unref);
    call->memory = store_memory(call->service->store);
    return call->type->think(call,
                             &(struct workspace){call->memory, call->service->cache, &call->arena,
                                                 &effort, &exchange->job.error});
}

/* Workers yield the processor to the loop. */
static void become_worker(void)
{
    static _Thread_local bool done;
    if (!done)
        setpriority(PRIO_PROCESS, (id_t)gettid(), WORKER_NICENESS);
    done = true;
}

static void think_on_worker(uv_work_t *work)
{
    struct exchange *exchange = work->data;
    become_worker();
    for (int restarts = 0; !think(exchange, INT64_MAX, restarts >= MAX_RESTARTS); restarts++) {
        if (exchange->session->closed) {
            (void)FAIL(&exchange->job.error, UNSPECIFIED, "nobody waits for the answer");
            return;
        }
    }
}

static void finish(struct exchange *exchange)
{
    if (!exchange->job.error && exchange->call.type->finish)
        exchange->call.type->finish(&exchange->call);
    exchange->stage = ANSWERED;
}

static void carry_on(struct session *session);

static void think_elsewhere(struct exchange *exchange);

static void after_thinking(uv_work_t *work, G_GNUC_UNUSED int status)
{
    struct exchange *exchange = work->data;
    GQueue *slow_calls = &exchange->call.service->slow_calls;
    if (exchange->call.type->slow && g_queue_pop_head(slow_calls) && slow_calls->length)
        think_elsewhere(slow_calls->head->data);
    finish(exchange);
    carry_on(exchange->session);
}

static void think_elsewhere(struct exchange *exchange)
{
    uv_queue_work(exchange->call.service->loop, &exchange->work, think_on_worker, after_thinking);
}

static void begin_thinking(struct exchange *exchange)
{
    const struct call_type *type = exchange->call.type;
    GQueue *slow_calls = &exchange->call.service->slow_calls;
    if (exchange->job.error || !type->think ||
        (!type->slow && think(exchange, MAX_INLINE_EFFORT_NS, false))) {
        finish(exchange);
        return;
    }
    if (type->slow)
        g_queue_push_tail(slow_calls, exchange);
    if (!type->slow || slow_calls->length == 1)
        think_elsewhere(exchange);
}

static bool run_job(struct database *database, struct job *job, GError **error)
{
    struct call *call = &((struct exchange *)job)->call;
    return (!call->type->grows || budget_check(&call->service->budget, error)) &&
           call->type->store(call, database, error);
}

static void after_job(struct job *job)
{
    struct exchange *exchange = (struct exchange *)job;
    service_job_done(exchange->call.service);
    begin_thinking(exchange);
    carry_on(exchange->session);
}

static void adopt_token(struct session *session, const struct token *token)
{
    g_free(session->token.name);
    session->token = token ? *token : (struct token){.name = ""};
    session->token.name = g_strdup(session->token.name);
}

static void authenticate(struct exchange *exchange)
{
    struct session *session = exchange->session;
    const Enad__V1__AuthenticateRequest *request = exchange->call.request;
    Enad__V1__AuthenticateResponse *result = exchange->call.result;
    if (session->service->tokens && !session->closed) {
        char hash[TOKEN_HASH_CHARACTERS + 1];
        token_hash(request->token, hash);
        /* A token may be newer than the last look at the file. */
        session->service->tokens_changed |= tokens_refresh(session->service->tokens);
        adopt_token(session, tokens_find(session->service->tokens, hash));
    }
    result->name = arena_strdup(&exchange->call.arena, session->closed ? "" : session->token.name);
    result->role = session->token.role;
}

static void expel(struct exchange *exchange)
{
    struct session *session = exchange->session;
    g_clear_error(&exchange->job.error);
    (void)FAIL(&exchange->job.error, UNAUTHENTICATED, "%s",
               exchange->call.type == &CALL_AUTHENTICATE
                   ? "the token is not known, or has been revoked"
               : session->has_been_served ? "the token has been revoked"
                                          : "this enad needs a token: authenticate first");
    session->expelled = true;
    g_clear_pointer(&session->watched, closures_unref);
    update_sleep(session);
}

static void start(struct exchange *exchange)
{
    const struct call *call = &exchange->call;
    exchange->stage = RUNNING;
    if (call->type == &CALL_AUTHENTICATE && !exchange->job.error)
        authenticate(exchange);
    if (session_needs_token(exchange->session) && !exchange->is_refusal)
        expel(exchange);
    exchange->session->has_been_served |= call->type != NULL;
    if (exchange->job.error || !call->type->store) {
        begin_thinking(exchange);
        return;
    }
    if (call->type->reads_decisions)
        decision_log_flush(call->service->decisions);
    exchange->job = (struct job){.run = run_job, .done = after_job, .writes = call->type->writes};
    service_submit(call->service, &exchange->job);
}

/* Starts what may start and sends what may be sent. */
static void advance(struct session *session)
{
    for (struct exchange *first; (first = g_queue_peek_head(&session->exchanges));) {
        struct exchange *last = session->exchanges.tail->data;
        if (last->stage == HELD && (last == first || (last->call.type && last->call.type->writes)))
            start(last);
        if (first->stage != ANSWERED)
            return;
        if (!session->closed)
            send_reply(first);
        session->open_bytes -= first->length;
        session->service->request_bytes -= large_bytes(first->length);
        if (large_bytes(first->length) && session->service->sleepers.length)
            uv_async_send(&session->service->jobs_finished);
        g_queue_unlink(&session->exchanges, &first->link);
        free_exchange(first);
    }
}

static void carry_on(struct session *session)
{
    advance(session);
    if (!session->closed)
        session->peer.resume(session->peer.data);
    else if (session_is_idle(session))
        g_free(session);
}

static void decode_on_worker(uv_work_t *work)
{
    struct exchange *exchange = work->data;
    become_worker();
    decode(exchange, exchange->bytes);
    g_clear_pointer(&exchange->bytes, g_free);
}

static void after_decoding(uv_work_t *work, G_GNUC_UNUSED int status)
{
    struct exchange *exchange = work->data;
    exchange->stage = HELD;
    carry_on(exchange->session);
}

static struct exchange *open_exchange(struct session *session, size_t length)
{
    struct exchange *exchange = g_new(struct exchange, 1);
    *exchange = (struct exchange){
        .work.data = exchange,
        .call = {session->service, .role = session->token.role},
        .session = session,
        .stage = HELD,
        .length = length,
        .link.data = exchange,
    };
    g_queue_push_tail_link(&session->exchanges, &exchange->link);
    exchange->call.caller =
        *session->token.name ? arena_strdup(&exchange->call.arena, session->token.name) : "";
    session->open_bytes += length;
    session->service->request_bytes += large_bytes(length);
    return exchange;
}

void session_submit(struct session *session, const uint8_t *bytes, size_t length)
{
    struct exchange *exchange = open_exchange(session, length);
    if (length <= MAX_INLINE_REQUEST_BYTES) {
        decode(exchange, bytes);
        advance(session);
        return;
    }
    exchange->stage = DECODING;
    exchange->bytes = g_memdup2(bytes, length);
    uv_queue_work(session->service->loop, &exchange->work, decode_on_worker, after_decoding);
}

void session_refuse(struct session *session, GError *error)
{
    struct exchange *exchange = open_exchange(session, 0);
    exchange->job.error = error;
    exchange->is_refusal = true;
    advance(session);
}

static bool has_news(const struct session *session)
{
    if (!session->watched)
        return false;
    struct memory *memory = store_memory(session->service->store);
    bool changed = !closures_equal(memory->closures, session->watched);
    memory_unref(memory);
    return changed;
}

void session_wake(struct session *session)
{
    if (session->waits_for_room || has_news(session))
        session->peer.resume(session->peer.data);
}

void session_send_news(struct session *session)
{
    if (!has_news(session))
        return;
    /* It jumps the queue: a closure must not wait behind a slow plan. */
    struct exchange *exchange = g_new(struct exchange, 1);
    *exchange = (struct exchange){
        .call.service = session->service, .session = session, .id = session->watch_id};
    set_call(exchange, ENAD__V1__REQUEST__CALL_WATCH_INHIBITIONS);
    think(exchange, INT64_MAX, true);
    send_reply(exchange);
    free_exchange(exchange);
}

void session_review_token(struct session *session)
{
    if (session_needs_token(session))
        return;
    adopt_token(session, tokens_find(session->service->tokens, session->token.hash));
    if (!session_needs_token(session))
        return;
    session->expelled = true;
    g_clear_pointer(&session->watched, closures_unref);
    update_sleep(session);
    /* A request that has yet to start is refused in its turn. */
    const struct exchange *last = g_queue_peek_tail(&session->exchanges);
    if (!last || last->stage >= RUNNING)
        open_exchange(session, 0)->id = session->watch_id;
    carry_on(session);
}
