#include "daemon/rpc/reading.h"

#include "daemon/rpc/metrics.h"
#include "proto/contract.h"

enum {
    /* How often a plan starts over: on finding that another has brought the estimates up to a newer
     * version, and on missing a closure. */
    MAX_RESTARTS = 64,
    MAX_REPLANS = 2,
};

/* Returns false if the call has given up. */
static bool read_memory(struct exchange *exchange, enum cache_mode mode)
{
    struct call *call = &exchange->call;
    g_clear_pointer(&call->memory, memory_unref);
    call->memory = store_memory_before(call->service->store, exchange->followed_us);
    g_autoptr(GPtrArray) results = results_new();
    struct workspace workspace = {call->memory,
                                  call->service->cache,
                                  mode,
                                  &call->pool,
                                  results,
                                  exchange->owner.gone,
                                  &exchange->job.error,
                                  call->service->planning,
                                  g_get_real_time(),
                                  call->service->trips};
    return call->type->read(call, &workspace) || exchange->job.error;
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

bool reading_try_on_loop(struct exchange *exchange)
{
    const struct call_type *type = exchange->call.type;
    bool is_done = exchange->job.error || !type->read ||
                   (!type->needs_worker && !type->slow && read_memory(exchange, CACHE_LOOK_UP));
    if (is_done)
        finish(exchange);
    return is_done;
}

static void read_on_worker(void *data)
{
    struct exchange *exchange = data;
    for (int restarts = 0; !*exchange->owner.gone; restarts++)
        if (read_memory(exchange, restarts < MAX_RESTARTS ? CACHE_UPDATE : CACHE_INSIST))
            return;
    (void)FAIL(&exchange->job.error, CANCELLED, "nobody waits for the answer");
}

/* A closure may have been acknowledged while a worker was planning without it. */
static bool has_missed_closure(const struct exchange *exchange)
{
    return exchange->call.plan &&
           service_closures_differ(exchange->call.service, exchange->call.memory->closures);
}

static bool takes_turns(const struct exchange *exchange)
{
    return exchange->call.type->slow && !exchange->call.is_brief;
}

static void queue_for_worker(struct exchange *exchange);

static void after_reading(void *data)
{
    struct exchange *exchange = data;
    GQueue *slow_calls = &exchange->call.service->slow_calls;
    if (takes_turns(exchange) && g_queue_pop_head(slow_calls) && slow_calls->length)
        queue_for_worker(slow_calls->head->data);
    if (exchange->replans < MAX_REPLANS && has_missed_closure(exchange)) {
        exchange->replans++;
        exchange->call.plan = NULL;
        reading_begin(exchange);
    } else {
        finish(exchange);
    }
    exchange->owner.carry_on(exchange->owner.data);
}

static void queue_for_worker(struct exchange *exchange)
{
    exchange->work = (struct work){read_on_worker, after_reading, exchange};
    workers_submit(exchange->call.service->workers, &exchange->work);
}

void reading_begin(struct exchange *exchange)
{
    GQueue *slow_calls = &exchange->call.service->slow_calls;
    if (reading_try_on_loop(exchange))
        return;
    if (takes_turns(exchange))
        g_queue_push_tail(slow_calls, exchange);
    if (!takes_turns(exchange) || slow_calls->length == 1)
        queue_for_worker(exchange);
}
