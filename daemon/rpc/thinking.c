#include "daemon/rpc/thinking.h"

#include <sys/resource.h>
#include <unistd.h>

#include "daemon/rpc/decision_log.h"
#include "daemon/rpc/metrics.h"
#include "proto/contract.h"

enum {
    MAX_CHEAP_EFFORT_NS = 600 * 1000,
    /* How often a plan starts over on a newer version. */
    MAX_RESTARTS = 2,
    WORKERS = 4,
    WORKER_NICENESS = 10,
    /* A group leaves its worker after this long, or with this much to send. */
    GROUP_TURN_US = 1000,
    GROUP_TURN_BYTES = 256 << 10,
};

static bool think(struct exchange *exchange, int64_t nanoseconds, bool insists,
                  const struct herald *herald)
{
    struct call *call = &exchange->call;
    struct effort effort = {nanoseconds, insists, .abandoned = exchange->owner.gone};
    g_clear_pointer(&call->memory, memory_unref);
    call->memory = store_memory(call->service->store);
    return call->type->think(call,
                             &(struct workspace){call->memory, call->service->cache, &call->pool,
                                                 &effort, &exchange->job.error, herald});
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

/* Nothing else runs on the loop until the decision is in the log. */
static void send_early(void *data, const Enad__V1__PlanStepResponse *response)
{
    struct exchange *exchange = data;
    struct call *call = &exchange->call;
    Enad__V1__PlanStepResponse *rest = call->result;
    rest->decision_id = decision_log_next_id(call->service->decisions);
    struct reply reply = {exchange->id, exchange->field, pool_pack(&call->pool, &response->base),
                          &rest->base};
    exchange->was_sent_early = exchange->owner.send_early(exchange->owner.data, &reply);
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

bool thinking_try_on_loop(struct exchange *exchange)
{
    return finish_on_loop(exchange, MAX_CHEAP_EFFORT_NS);
}

bool thinking_try_cache(struct exchange *exchange)
{
    return finish_on_loop(exchange, 0);
}

/* Workers yield the processor to the loop. */
void become_worker(void)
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
    for (int restarts = 0; !*exchange->owner.gone; restarts++)
        if (think(exchange, INT64_MAX, restarts >= MAX_RESTARTS, NULL))
            return;
    (void)FAIL(&exchange->job.error, CANCELLED, "nobody waits for the answer");
}

/* A closure may have been acknowledged while a worker was planning without it. */
static bool has_missed_closure(const struct exchange *exchange)
{
    return exchange->call.answer &&
           service_closures_differ(exchange->call.service, exchange->call.memory->closures);
}

static void think_elsewhere(struct exchange *exchange);

static void after_thinking(uv_work_t *work, G_GNUC_UNUSED int status)
{
    struct exchange *exchange = work->data;
    GQueue *slow_calls = &exchange->call.service->slow_calls;
    exchange->call.service->long_works--;
    if (exchange->call.type->slow && g_queue_pop_head(slow_calls) && slow_calls->length)
        think_elsewhere(slow_calls->head->data);
    if (exchange->rethinks < MAX_RESTARTS && has_missed_closure(exchange)) {
        exchange->rethinks++;
        g_clear_pointer(&exchange->call.answer, derived_unref);
        thinking_begin(exchange);
    } else {
        finish(exchange);
    }
    exchange->owner.carry_on(exchange->owner.data);
}

static void think_elsewhere(struct exchange *exchange)
{
    exchange->call.service->long_works++;
    uv_queue_work(exchange->call.service->loop, &exchange->work, think_on_worker, after_thinking);
}

void thinking_begin(struct exchange *exchange)
{
    const struct call_type *type = exchange->call.type;
    GQueue *slow_calls = &exchange->call.service->slow_calls;
    if (thinking_try_on_loop(exchange))
        return;
    if (type->slow)
        g_queue_push_tail(slow_calls, exchange);
    if (!type->slow || slow_calls->length == 1)
        think_elsewhere(exchange);
}

bool thinking_has_room_for_group(const struct service *service)
{
    return service->long_works < WORKERS - 1;
}

/* It stops at a plan that is not cheap, so that the replies before that need not wait for it. */
static void think_in_group(uv_work_t *work)
{
    struct exchange *first = work->data;
    become_worker();
    int64_t end_us = g_get_monotonic_time() + GROUP_TURN_US;
    size_t bytes = 0;
    for (struct exchange *exchange = first;; exchange = exchange_at(exchange->link.next)) {
        if (!exchange->job.error && !think(exchange, MAX_CHEAP_EFFORT_NS, false, NULL))
            return;
        bytes += exchange->call.answer ? exchange->call.answer->derived.bytes : 0;
        if (++first->group_done == first->group_size || bytes > GROUP_TURN_BYTES ||
            g_get_monotonic_time() > end_us)
            return;
    }
}

static void after_group(uv_work_t *work, G_GNUC_UNUSED int status)
{
    struct exchange *first = work->data;
    GList *link = &first->link;
    uint32_t place = 0;
    for (; place < first->group_done && !has_missed_closure(link->data); place++, link = link->next)
        finish(link->data);
    for (; place < first->group_size; place++, link = link->next) {
        struct exchange *exchange = link->data;
        exchange->has_failed_in_group = exchange->call.memory != NULL;
        g_clear_pointer(&exchange->call.answer, derived_unref);
        g_clear_pointer(&exchange->call.memory, memory_unref);
        exchange->stage = GATHERED;
    }
    first->owner.carry_on(first->owner.data);
}

void thinking_begin_group(struct exchange *first, uint32_t count)
{
    first->group_size = count;
    first->group_done = 0;
    for (GList *link = &first->link; count-- > 0; link = link->next)
        exchange_at(link)->stage = RUNNING;
    uv_queue_work(first->call.service->loop, &first->work, think_in_group, after_group);
}
