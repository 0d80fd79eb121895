#include "daemon/rpc/session.h"

#include "daemon/rpc/access.h"

enum {
    MAX_STRANGER_REQUEST_BYTES = 4 << 10,
    MAX_OPEN_EXCHANGES = 1024,
    /* Beside the oldest. */
    MAX_OPEN_BYTES = 4 << 20,
    /* Each may turn into a large reply, whether or not the client reads. */
    MAX_HELD_EXCHANGES = 32,
};

struct session {
    struct service *service;
    struct session_peer peer;
    /* Not yet sent, oldest first. They start in that order, and only the last can be decoding. */
    GQueue exchanges;
    size_t open_bytes;
    /* How many of them have not started. */
    uint32_t held;
    /* The request to answer again, and what its last answer said. NULL if there is none. */
    struct closures *watched;
    uint64_t watch_id;
    bool waits_for_room;
    /* Its links in the service's queues. The second has no data while it is in none. */
    GList link;
    GList sleeper_link;
    struct access access;
    /* The exchange, if any, that has no request but only an error for the client. */
    const struct exchange *refusal;
    bool closed;
    /* Workers read this. */
    atomic_bool abandoned;
};

struct session *session_new(struct service *service, struct session_peer peer)
{
    struct session *session = g_new0(struct session, 1);
    session->service = service;
    session->peer = peer;
    session->link.data = session;
    access_init(&session->access, service);
    g_queue_push_tail_link(&service->sessions, &session->link);
    return session;
}

struct session *session_new_for_call(struct service *service, struct session_peer peer,
                                     const struct token *caller)
{
    struct session *session = session_new(service, peer);
    access_grant_for_call(&session->access, caller);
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

static void free_session(struct session *session)
{
    access_clear(&session->access);
    g_free(session);
}

static void stop_watching(struct session *session)
{
    g_clear_pointer(&session->watched, closures_unref);
    update_sleep(session);
}

void session_abandon(struct session *session)
{
    session->abandoned = true;
    session->waits_for_room = false;
    stop_watching(session);
}

static void carry_on(void *data);

void session_close(struct session *session)
{
    session_abandon(session);
    session->closed = true;
    g_queue_unlink(&session->service->sessions, &session->link);
    carry_on(session);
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

static size_t charge(const struct session *session, size_t length)
{
    return budget_charge(&session->service->budget, length);
}

bool session_make_room(struct session *session, size_t length)
{
    const struct service *service = session->service;
    session->waits_for_room =
        charge(session, length) && length <= session_max_request(session) &&
        service->request_bytes + charge(session, length) > service->budget.requests;
    update_sleep(session);
    return !session->waits_for_room;
}

bool session_needs_token(const struct session *session)
{
    return access_needs_token(&session->access);
}

bool session_has_been_served(const struct session *session)
{
    return session->access.has_been_served && !session_needs_token(session);
}

bool session_is_expelled(const struct session *session)
{
    return session->access.expelled;
}

bool session_is_occupying(const struct session *session)
{
    return !session_is_idle(session) && !is_running_write(session->exchanges.tail->data);
}

/* Behind a call that may take long there may be a closure. A token applies to what follows it. */
static bool reads_ahead(const struct session *session)
{
    const struct call_type *first = exchange_at(session->exchanges.head)->call.type;
    const struct exchange *last = session->exchanges.tail->data;
    return last->stage != DECODING && last->call.type != &CALL_AUTHENTICATE && first &&
           (first->store || first->slow) && session->held < MAX_HELD_EXCHANGES;
}

bool session_is_ready(const struct session *session)
{
    if (session->access.expelled)
        return false;
    return session_is_idle(session) ||
           ((!session_is_occupying(session) || reads_ahead(session)) &&
            session->exchanges.length < MAX_OPEN_EXCHANGES &&
            session->open_bytes - exchange_at(session->exchanges.head)->length < MAX_OPEN_BYTES);
}

static void keep_watching(struct session *session, const struct exchange *exchange)
{
    g_clear_pointer(&session->watched, closures_unref);
    session->watched = closures_ref(exchange->call.memory->closures);
    session->watch_id = exchange->id;
    update_sleep(session);
}

static void send_reply(struct session *session, const struct exchange *exchange)
{
    if (!exchange->job.error && exchange->call.type->watches && !session->access.expelled &&
        !session->abandoned)
        keep_watching(session, exchange);
    Enad__V1__Error error;
    struct reply reply = exchange_reply(exchange, &error);
    session->peer.send(session->peer.data, &reply);
}

static void start(struct session *session, struct exchange *exchange)
{
    session->held--;
    if (exchange == session->refusal)
        session->refusal = NULL;
    else
        access_admit(&session->access, exchange);
    if (session->access.expelled)
        stop_watching(session);
    exchange_run(exchange);
}

static void retire(struct session *session, struct exchange *exchange)
{
    session->open_bytes -= exchange->length;
    session->service->request_bytes -= charge(session, exchange->length);
    if (charge(session, exchange->length) && session->service->sleepers.length)
        uv_async_send(&session->service->jobs_finished);
    g_queue_unlink(&session->exchanges, &exchange->link);
    exchange_free(exchange);
}

static bool may_start(const struct exchange *exchange)
{
    return exchange->stage == HELD &&
           (!exchange->link.prev || (exchange->call.type && exchange->call.type->writes &&
                                     is_running_write(exchange_at(exchange->link.prev))));
}

static struct exchange *first_held(struct session *session)
{
    return g_queue_peek_nth(&session->exchanges, session->exchanges.length - session->held);
}

static void announce_last(struct session *session)
{
    struct exchange *last = session->exchanges.tail->data;
    if (last->stage != HELD || !exchange_announce(last))
        return;
    for (struct exchange *one = first_held(session); one != last; one = exchange_at(one->link.next))
        one->followed_us = MIN(one->followed_us, last->job.arrived_us);
}

/* Starts what may start and sends what may be sent. */
static void advance(struct session *session)
{
    for (struct exchange *first; (first = g_queue_peek_head(&session->exchanges));) {
        while (session->held && may_start(first_held(session)))
            start(session, first_held(session));
        if (first->stage != ANSWERED) {
            announce_last(session);
            return;
        }
        if (!session->closed)
            send_reply(session, first);
        retire(session, first);
    }
}

static void carry_on(void *data)
{
    struct session *session = data;
    advance(session);
    if (!session->closed)
        session->peer.resume(session->peer.data);
    else if (session_is_idle(session))
        free_session(session);
}

static struct exchange *new_exchange(struct session *session)
{
    return exchange_new(session->service,
                        (struct exchange_owner){carry_on, session, &session->abandoned},
                        &session->access.token);
}

static struct exchange *open_exchange(struct session *session)
{
    struct exchange *exchange = new_exchange(session);
    g_queue_push_tail_link(&session->exchanges, &exchange->link);
    session->held++;
    return exchange;
}

static void decode(struct session *session, struct exchange *exchange, const uint8_t *bytes,
                   size_t length)
{
    session->open_bytes += length;
    session->service->request_bytes += charge(session, length);
    exchange_decode(exchange, bytes, length);
}

void session_submit(struct session *session, const uint8_t *bytes, size_t length)
{
    decode(session, open_exchange(session), bytes, length);
    advance(session);
}

bool session_submit_call(struct session *session, uint32_t field, const uint8_t *bytes,
                         size_t length, bool may_occupy)
{
    if (!may_occupy && length > MAX_INLINE_REQUEST_BYTES)
        return false;
    struct exchange *exchange = open_exchange(session);
    exchange_set_call(exchange, field);
    decode(session, exchange, bytes, length);
    if (!may_occupy && !exchange->call.type->writes) {
        access_admit(&session->access, exchange);
        session->held--;
        if (!exchange_run_on_loop(exchange)) {
            retire(session, exchange);
            return false;
        }
    }
    advance(session);
    return true;
}

void session_refuse(struct session *session, GError *error)
{
    struct exchange *exchange = open_exchange(session);
    exchange->job.error = error;
    session->refusal = exchange;
    advance(session);
}

static bool has_news(const struct session *session)
{
    return session->watched && service_closures_differ(session->service, session->watched);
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
    struct exchange *exchange = new_exchange(session);
    exchange->id = session->watch_id;
    exchange_set_call(exchange, ENAD__V1__REQUEST__CALL_WATCH_INHIBITIONS);
    exchange_run(exchange);
    g_assert(exchange->stage == ANSWERED);
    send_reply(session, exchange);
    exchange_free(exchange);
}

void session_review_token(struct session *session)
{
    if (access_review(&session->access, session->service->tokens))
        return;
    stop_watching(session);
    /* A request that has yet to start is refused in its turn. */
    const struct exchange *last = g_queue_peek_tail(&session->exchanges);
    if (!last || last->stage >= RUNNING)
        open_exchange(session)->id = session->watch_id;
    carry_on(session);
}
