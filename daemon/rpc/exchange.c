#include "daemon/rpc/exchange.h"

#include <sys/resource.h>
#include <unistd.h>

#include "daemon/rpc/decision_log.h"
#include "daemon/rpc/metrics.h"
#include "proto/contract.h"

enum {
    MAX_INLINE_EFFORT_NS = 600 * 1000,
    /* How often a plan starts over on a newer version. */
    MAX_RESTARTS = 2,
    WORKER_NICENESS = 10,
    /* A group leaves its worker after this long, or with this much to send. */
    GROUP_TURN_US = 1000,
    GROUP_TURN_BYTES = 256 << 10,
};

const struct call_type CALL_AUTHENTICATE = {.role = ROLE(UNSPECIFIED)};

struct exchange *exchange_new(struct service *service, struct exchange_owner owner,
                              const struct token *caller)
{
    struct exchange *exchange = g_new(struct exchange, 1);
    *exchange = (struct exchange){
        .work.data = exchange,
        .call = {service, .role = caller->role},
        .owner = owner,
        .stage = HELD,
        .started_us = g_get_monotonic_time(),
        .link.data = exchange,
    };
    exchange->call.caller = *caller->name ? arena_strdup(&exchange->call.arena, caller->name) : "";
    return exchange;
}

const struct call_type *exchange_find_call(uint32_t field)
{
    return field == ENAD__V1__REQUEST__CALL_AUTHENTICATE ? &CALL_AUTHENTICATE
                                                         : call_type_find(field);
}

bool exchange_set_call(struct exchange *exchange, uint32_t field)
{
    struct call *call = &exchange->call;
    exchange->field = field;
    call->type = exchange_find_call(field);
    if (call->type)
        call->result = arena_message(&call->arena, protobuf_c_message_descriptor_get_field(
                                                       &enad__v1__response__descriptor, field)
                                                       ->descriptor);
    return call->type;
}

static void *unpack(struct exchange *exchange, const ProtobufCMessageDescriptor *type,
                    const uint8_t *bytes)
{
    struct call *call = &exchange->call;
    size_t room = budget_decoding_room(&call->service->budget, exchange->length);
    return arena_unpack_within(&call->arena, room, type, bytes, exchange->length,
                               &exchange->job.error);
}

static void *unpack_envelope(struct exchange *exchange, const uint8_t *bytes)
{
    Enad__V1__Request *request = unpack(exchange, &enad__v1__request__descriptor, bytes);
    if (!request)
        return NULL;
    exchange->id = request->id;
    /* All members of a oneof share one pointer. */
    if (exchange_set_call(exchange, request->call_case))
        return request->imprint;
    (void)FAIL(&exchange->job.error, UNKNOWN_CALL,
               "the request holds no call that this enad knows");
    return NULL;
}

static void decode(struct exchange *exchange, const uint8_t *bytes)
{
    struct call *call = &exchange->call;
    GError **error = &exchange->job.error;
    call->request = call->type ? unpack(exchange,
                                        protobuf_c_message_descriptor_get_field(
                                            &enad__v1__request__descriptor, exchange->field)
                                            ->descriptor,
                                        bytes)
                               : unpack_envelope(exchange, bytes);
    if (!call->request)
        return;
    if (call->role < call->type->role)
        (void)FAIL(error, PERMISSION_DENIED, "this call needs the role %s, and the token's is %s",
                   role_name(call->type->role), role_name(call->role));
    else if (arena_check_unpacked(call->request, error) && call->type->check)
        call->type->check(call, error);
}

void exchange_free(struct exchange *exchange)
{
    g_clear_pointer(&exchange->call.memory, memory_unref);
    g_clear_pointer(&exchange->call.past.closures, closures_unref);
    derived_unref(exchange->call.answer);
    g_clear_error(&exchange->job.error);
    arena_clear(&exchange->call.arena);
    g_free(exchange);
}

static bool think(struct exchange *exchange, int64_t nanoseconds, bool insists,
                  const struct herald *herald)
{
    struct call *call = &exchange->call;
    struct effort effort = {nanoseconds, insists, .abandoned = exchange->owner.gone};
    g_clear_pointer(&call->memory, memory_unref);
    call->memory = store_memory(call->service->store);
    return call->type->think(call,
                             &(struct workspace){call->memory, call->service->cache, &call->arena,
                                                 &effort, &exchange->job.error, herald});
}

/* Workers yield the processor to the loop. */
static void become_worker(void)
{
    static _Thread_local bool done;
    if (!done)
        setpriority(PRIO_PROCESS, (id_t)gettid(), WORKER_NICENESS);
    done = true;
}

static void think_to_the_end(struct exchange *exchange)
{
    for (int restarts = 0; !*exchange->owner.gone; restarts++)
        if (think(exchange, INT64_MAX, restarts >= MAX_RESTARTS, NULL))
            return;
    (void)FAIL(&exchange->job.error, CANCELLED, "nobody waits for the answer");
}

static void think_on_worker(uv_work_t *work)
{
    struct exchange *first = work->data;
    become_worker();
    int64_t end_us = g_get_monotonic_time() + GROUP_TURN_US;
    size_t bytes = 0;
    uint32_t done = 0;
    for (struct exchange *exchange = first;; exchange = exchange->link.next->data) {
        if (!exchange->job.error)
            think_to_the_end(exchange);
        bytes += exchange->call.answer ? exchange->call.answer->derived.bytes : 0;
        if (++done >= first->group_size || bytes > GROUP_TURN_BYTES ||
            g_get_monotonic_time() > end_us)
            break;
    }
    first->group_size = done;
}

static void finish(struct exchange *exchange)
{
    if (!exchange->job.error && exchange->call.type->finish)
        exchange->call.type->finish(&exchange->call);
    exchange->stage = ANSWERED;
    /* News for a watcher answers no request. */
    if (exchange->call.request || exchange->job.error)
        metrics_count_call(exchange->call.service->metrics,
                           exchange->call.type ? exchange->field : 0, exchange->job.error,
                           g_get_monotonic_time() - exchange->started_us);
}

static void think_elsewhere(struct exchange *exchange);
static void begin_thinking(struct exchange *exchange);

/* A closure may have been acknowledged while a worker was planning without it. */
static bool has_missed_closure(const struct exchange *exchange)
{
    return exchange->call.answer && exchange->rethinks < MAX_RESTARTS &&
           service_closures_differ(exchange->call.service, exchange->call.memory->closures);
}

static void after_thinking(uv_work_t *work, G_GNUC_UNUSED int status)
{
    struct exchange *exchange = work->data;
    GQueue *slow_calls = &exchange->call.service->slow_calls;
    if (exchange->call.type->slow && g_queue_pop_head(slow_calls) && slow_calls->length)
        think_elsewhere(slow_calls->head->data);
    if (has_missed_closure(exchange)) {
        exchange->rethinks++;
        g_clear_pointer(&exchange->call.answer, derived_unref);
        begin_thinking(exchange);
    } else {
        finish(exchange);
    }
    exchange->owner.carry_on(exchange->owner.data);
}

static void think_elsewhere(struct exchange *exchange)
{
    uv_queue_work(exchange->call.service->loop, &exchange->work, think_on_worker, after_thinking);
}

/* Nothing else runs on the loop until the decision is in the log. */
static void send_early(void *data, const Enad__V1__PlanStepResponse *response)
{
    struct exchange *exchange = data;
    Enad__V1__PlanStepResponse result = *response;
    result.decision_id = decision_log_next_id(exchange->call.service->decisions);
    exchange->was_sent_early = exchange->owner.send_early(
        exchange->owner.data,
        &(struct reply){exchange->id, exchange->field, .message = &result.base});
}

static bool finish_on_loop(struct exchange *exchange, int64_t nanoseconds)
{
    const struct call_type *type = exchange->call.type;
    bool is_done = exchange->job.error || !type->think ||
                   (!type->slow &&
                    think(exchange, nanoseconds, false, &(struct herald){send_early, exchange}));
    if (is_done)
        finish(exchange);
    return is_done;
}

static void begin_thinking(struct exchange *exchange)
{
    const struct call_type *type = exchange->call.type;
    GQueue *slow_calls = &exchange->call.service->slow_calls;
    if (finish_on_loop(exchange, MAX_INLINE_EFFORT_NS))
        return;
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
    exchange->owner.carry_on(exchange->owner.data);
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
    exchange->owner.carry_on(exchange->owner.data);
}

void exchange_decode(struct exchange *exchange, const uint8_t *bytes, size_t length)
{
    exchange->length = length;
    if (length <= MAX_INLINE_REQUEST_BYTES) {
        decode(exchange, bytes);
        return;
    }
    exchange->stage = DECODING;
    exchange->bytes = g_memdup2(bytes, length);
    uv_queue_work(exchange->call.service->loop, &exchange->work, decode_on_worker, after_decoding);
}

void exchange_run(struct exchange *exchange)
{
    const struct call *call = &exchange->call;
    exchange->stage = RUNNING;
    if (exchange->job.error || !call->type->store) {
        begin_thinking(exchange);
        return;
    }
    if (call->type->reads_decisions)
        decision_log_flush(call->service->decisions);
    exchange->job = (struct job){.run = run_job, .done = after_job, .writes = call->type->writes};
    service_submit(call->service, &exchange->job);
}

bool exchange_run_on_loop(struct exchange *exchange)
{
    return (exchange->job.error || !exchange->call.type->store) &&
           finish_on_loop(exchange, MAX_INLINE_EFFORT_NS);
}

bool exchange_run_from_cache(struct exchange *exchange)
{
    return finish_on_loop(exchange, 0);
}

static void after_group(uv_work_t *work, G_GNUC_UNUSED int status)
{
    struct exchange *first = work->data;
    uint32_t left = first->group_size;
    GList *link = &first->link;
    for (; left > 0 && !has_missed_closure(link->data); left--, link = link->next)
        finish(link->data);
    for (; link && exchange_at(link)->stage == RUNNING; link = link->next) {
        struct exchange *exchange = link->data;
        exchange->rethinks += exchange->call.answer != NULL;
        g_clear_pointer(&exchange->call.answer, derived_unref);
        exchange->stage = GATHERED;
    }
    first->owner.carry_on(first->owner.data);
}

void exchange_run_group(struct exchange *first, uint32_t count)
{
    first->group_size = count;
    for (GList *link = &first->link; count-- > 0; link = link->next)
        exchange_at(link)->stage = RUNNING;
    uv_queue_work(first->call.service->loop, &first->work, think_on_worker, after_group);
}

struct reply exchange_reply(const struct exchange *exchange, Enad__V1__Error *error)
{
    const struct call *call = &exchange->call;
    if (!exchange->job.error)
        return (struct reply){exchange->id, exchange->field,
                              call->answer ? call->answer->response : (ProtobufCBinaryData){0},
                              call->result};
    enad__v1__error__init(error);
    error->code = exchange->job.error->code;
    error->message = exchange->job.error->message;
    return (struct reply){exchange->id, ENAD__V1__RESPONSE__RESULT_ERROR, .message = &error->base};
}
