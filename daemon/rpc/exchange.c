#include "daemon/rpc/exchange.h"

#include "daemon/rpc/decision_log.h"
#include "daemon/rpc/reading.h"
#include "proto/contract.h"

const struct call_type CALL_AUTHENTICATE = {.role = ROLE(UNSPECIFIED)};

struct exchange *exchange_new(struct service *service, struct exchange_owner owner,
                              const struct token *caller)
{
    struct exchange *exchange = g_new(struct exchange, 1);
    *exchange = (struct exchange){
        .call = {service, .role = caller->role},
        .owner = owner,
        .stage = HELD,
        .started_us = g_get_monotonic_time(),
        .followed_us = INT64_MAX,
        .link.data = exchange,
    };
    exchange->call.caller = *caller->name ? pool_strdup(&exchange->call.pool, caller->name) : "";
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
        call->result = pool_message(&call->pool, protobuf_c_message_descriptor_get_field(
                                                     &enad__v1__response__descriptor, field)
                                                     ->descriptor);
    return call->type;
}

static void *unpack(struct exchange *exchange, const ProtobufCMessageDescriptor *type,
                    const uint8_t *bytes)
{
    struct call *call = &exchange->call;
    size_t room = budget_decoding_room(&call->service->budget, exchange->length);
    return pool_unpack_within(&call->pool, room, type, bytes, exchange->length,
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
    else if (pool_check_unpacked(call->request, error) && call->type->check)
        call->type->check(call, error);
}

void exchange_free(struct exchange *exchange)
{
    g_clear_pointer(&exchange->call.memory, memory_unref);
    g_clear_pointer(&exchange->call.catalog, catalog_unref);
    g_clear_pointer(&exchange->call.past.closures, closures_unref);
    g_clear_pointer(&exchange->call.early, g_ptr_array_unref);
    g_clear_error(&exchange->job.error);
    pool_clear(&exchange->call.pool);
    g_free(exchange);
}

static bool run_job(struct writer *writer, struct job *job, GError **error)
{
    struct call *call = &((struct exchange *)job)->call;
    if (!call->catalog)
        call->catalog = catalog_ref(writer->working.catalog);
    return (!call->type->grows || budget_check(&call->service->budget, error)) &&
           call->type->store(call, writer, error);
}

static void after_job(struct job *job)
{
    struct exchange *exchange = (struct exchange *)job;
    service_job_done(exchange->call.service);
    reading_begin(exchange);
    exchange->owner.carry_on(exchange->owner.data);
}

static void decode_on_worker(void *data)
{
    struct exchange *exchange = data;
    decode(exchange, exchange->bytes);
    g_clear_pointer(&exchange->bytes, g_free);
}

static void after_decoding(void *data)
{
    struct exchange *exchange = data;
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
    exchange->work = (struct work){decode_on_worker, after_decoding, exchange};
    workers_submit(exchange->call.service->workers, &exchange->work);
}

static bool follows_renaming(const struct exchange *exchange)
{
    for (const GList *link = exchange->link.prev; link; link = link->prev)
        if (exchange_at(link)->call.type && exchange_at(link)->call.type->renames)
            return true;
    return false;
}

static void make_job(struct exchange *exchange)
{
    struct call *call = &exchange->call;
    if (call->type->arrive) {
        call->awaits_names = follows_renaming(exchange);
        call->type->arrive(call);
    }
    exchange->job = (struct job){
        .run = run_job, .done = after_job, .writes = call->type->writes, .early = call->early};
}

static bool is_announced(const struct exchange *exchange)
{
    return exchange->job.early;
}

bool exchange_announce(struct exchange *exchange)
{
    if (exchange->job.error || !exchange->call.type || !exchange->call.type->arrive ||
        is_announced(exchange))
        return false;
    make_job(exchange);
    service_announce(exchange->call.service, &exchange->job);
    return true;
}

void exchange_run(struct exchange *exchange)
{
    struct call *call = &exchange->call;
    exchange->stage = RUNNING;
    if (exchange->job.error && is_announced(exchange))
        service_withdraw(call->service, &exchange->job);
    if (exchange->job.error || !call->type->store) {
        reading_begin(exchange);
        return;
    }
    if (call->type->reads_decisions)
        decision_log_flush(call->service->decisions);
    if (!is_announced(exchange))
        make_job(exchange);
    service_submit(call->service, &exchange->job);
}

bool exchange_run_on_loop(struct exchange *exchange)
{
    return (exchange->job.error || !exchange->call.type->store) && reading_try_on_loop(exchange);
}

struct reply exchange_reply(const struct exchange *exchange, Enad__V1__Error *error)
{
    const struct call *call = &exchange->call;
    if (!exchange->job.error)
        return (struct reply){exchange->id, exchange->field, call->result};
    enad__v1__error__init(error);
    error->code = exchange->job.error->code;
    error->message = exchange->job.error->message;
    return (struct reply){exchange->id, ENAD__V1__RESPONSE__RESULT_ERROR, .message = &error->base};
}
