#include "daemon/rpc/service.h"

#include <malloc.h>

#include "daemon/base/scratch.h"
#include "daemon/plan/costs.h"
#include "daemon/plan/trips/trips.h"
#include "daemon/rpc/decision_log.h"
#include "daemon/rpc/metrics.h"
#include "daemon/rpc/session.h"

enum {
    RESULTS_PER_PLAN = 8,
    TOKEN_CHECK_MS = 250,
};

static void wake_loop(void *data)
{
    struct service *service = data;
    uv_async_send(&service->jobs_finished);
}

static void prepare_version(void *data, const struct memory *last, const struct memory *next)
{
    struct service *service = data;
    size_t bytes = costs_room_to_follow(service->cache, last, next);
    if (bytes && !budget_has_room(&service->budget, bytes)) {
        cache_empty(service->cache);
        malloc_trim(0);
    } else {
        costs_prepare(service->cache, last, next);
    }
}

static bool has_room(const void *budget, size_t bytes)
{
    return budget_has_room(budget, bytes);
}

static void finish_jobs(uv_async_t *async)
{
    struct service *service = async->data;
    store_finish_jobs(service->store);
    for (GList *link = service->sleepers.head, *next; link; link = next) {
        next = link->next;
        session_wake(link->data);
    }
}

static void show_early(uv_timer_t *timer)
{
    wake_loop(timer->data);
}

static void check_tokens(uv_timer_t *timer)
{
    struct service *service = timer->data;
    if (!tokens_refresh(service->tokens) && !service->tokens_changed)
        return;
    service->tokens_changed = false;
    for (GList *link = service->sessions.head; link; link = link->next)
        session_review_token(link->data);
}

static bool check_room(void *data, GError **error)
{
    return budget_check(&((struct service *)data)->budget, error);
}

struct service *service_open(uv_loop_t *loop, struct service_options options, GError **error)
{
    struct service *service = g_new0(struct service, 1);
    service->loop = loop;
    service->budget = budget_new(options.max_memory_bytes, options.cache_bytes);
    service->tokens = options.tokens;
    service->planning = options.planning;
    service->cache = cache_new(service->budget.cache, RESULTS_PER_PLAN);
    cache_set_ceiling(service->cache, service->budget.total / 4);
    service->store =
        store_open(options.store, (struct store_hooks){prepare_version, wake_loop, service}, error);
    if (!service->store) {
        cache_free(service->cache);
        g_free(service);
        return NULL;
    }
    service->decisions = decision_log_new(service);
    service->metrics = metrics_new();
    service->trips = trips_new();
    service->workers = workers_new(loop);
    service->started_us = g_get_monotonic_time();
    uv_async_init(loop, &service->jobs_finished, finish_jobs);
    service->jobs_finished.data = service;
    uv_unref((uv_handle_t *)&service->jobs_finished);
    uv_timer_init(loop, &service->early_timer);
    service->early_timer.data = service;
    uv_timer_init(loop, &service->token_timer);
    service->token_timer.data = service;
    uv_unref((uv_handle_t *)&service->token_timer);
    if (service->tokens)
        uv_timer_start(&service->token_timer, check_tokens, TOKEN_CHECK_MS, TOKEN_CHECK_MS);
    scratch_set_gauge(has_room, &service->budget);
    store_start(service->store);
    if (options.sync)
        service->replication = replication_start(
            (struct replication_options){options.sync, service->store, check_room, service});
    return service;
}

bool service_close(struct service *service)
{
    decision_log_flush(service->decisions);
    uv_run(service->loop, UV_RUN_DEFAULT);
    bool links_ended = !service->replication || replication_stop(service->replication);
    store_close(service->store);
    scratch_set_gauge(NULL, NULL);
    cache_free(service->cache);
    decision_log_close(service->decisions);
    metrics_free(service->metrics);
    trips_free(service->trips);
    workers_close(service->workers);
    uv_close((uv_handle_t *)&service->early_timer, NULL);
    uv_close((uv_handle_t *)&service->token_timer, NULL);
    uv_close((uv_handle_t *)&service->jobs_finished, NULL);
    uv_run(service->loop, UV_RUN_DEFAULT);
    g_free(service);
    return links_ended;
}

static void count_job(struct service *service, const struct job *job)
{
    service->jobs_out++;
    uv_ref((uv_handle_t *)&service->jobs_finished);
    if (job->early && !uv_is_active((uv_handle_t *)&service->early_timer))
        uv_timer_start(&service->early_timer, show_early, STORE_PATIENCE_MS, STORE_PATIENCE_MS);
}

void service_announce(struct service *service, struct job *job)
{
    count_job(service, job);
    store_announce(service->store, job);
}

void service_withdraw(struct service *service, struct job *job)
{
    store_withdraw(service->store, job);
    service_job_done(service);
}

void service_submit(struct service *service, struct job *job)
{
    if (!job->arrived_us)
        count_job(service, job);
    store_submit(service->store, job);
}

void service_job_done(struct service *service)
{
    if (--service->jobs_out > 0)
        return;
    uv_unref((uv_handle_t *)&service->jobs_finished);
    uv_timer_stop(&service->early_timer);
}

bool service_closures_differ(struct service *service, const struct closures *closures)
{
    struct memory *memory = store_memory(service->store);
    bool differ = !closures_equal(memory->closures, closures);
    memory_unref(memory);
    return differ;
}
