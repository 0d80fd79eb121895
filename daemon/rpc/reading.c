#include "daemon/rpc/reading.h"

#include <sys/resource.h>
#include <unistd.h>

#include "daemon/rpc/metrics.h"
#include "proto/contract.h"

enum {
    /* How often a plan starts over on a newer version. */
    MAX_RESTARTS = 2,
    WORKER_NICENESS = 10,
};

/* Returns false if the call has given up. */
static bool read_memory(struct exchange *exchange, enum cache_mode mode)
{
    struct call *call = &exchange->call;
    g_clear_pointer(&call->memory, memory_unref);
    call->memory = store_memory(call->service->store);
    g_autoptr(GPtrArray) results = results_new();
    struct workspace workspace = {call->memory,
                                  call->service->cache,
                                  mode,
                                  &call->pool,
                                  results,
                                  exchange->owner.gone,
                                  &exchange->job.error,
                                  call->service->planning,
                                  g_get_real_time()};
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

/* Workers yield the processor to the loop. */
void become_worker(void)
{
    static _Thread_local bool done;
    if (!done)
        setpriority(PRIO_PROCESS, (id_t)gettid(), WORKER_NICENESS);
    done = true;
}

static void read_on_worker(uv_work_t *work)
{
    struct exchange *exchange = work->data;
    become_worker();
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

static void queue_for_worker(struct exchange *exchange);

static void after_reading(uv_work_t *work, G_GNUC_UNUSED int status)
{
    struct exchange *exchange = work->data;
    GQueue *slow_calls = &exchange->call.service->slow_calls;
    if (exchange->call.type->slow && g_queue_pop_head(slow_calls) && slow_calls->length)
        queue_for_worker(slow_calls->head->data);
    if (exchange->replans < MAX_RESTARTS && has_missed_closure(exchange)) {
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
    uv_queue_work(exchange->call.service->loop, &exchange->work, read_on_worker, after_reading);
}

void reading_begin(struct exchange *exchange)
{
    const struct call_type *type = exchange->call.type;
    GQueue *slow_calls = &exchange->call.service->slow_calls;
    if (reading_try_on_loop(exchange))
        return;
    if (type->slow)
        g_queue_push_tail(slow_calls, exchange);
    if (!type->slow || slow_calls->length == 1)
        queue_for_worker(exchange);
}
