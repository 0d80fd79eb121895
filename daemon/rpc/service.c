#include "daemon/rpc/service.h"

#include "daemon/rpc/decision_log.h"
#include "daemon/rpc/session.h"

enum {
    ANSWER_SHARE = 8,
    RESULTS_PER_PLAN = 8,
};

static void wake_loop(void *data)
{
    struct service *service = data;
    uv_async_send(&service->jobs_finished);
}

static void finish_jobs(uv_async_t *async)
{
    struct service *service = async->data;
    store_finish_jobs(service->store);
    for (GList *link = service->watchers.head; link; link = link->next)
        session_wake_if_news(link->data);
}

struct service *service_open(uv_loop_t *loop, struct service_options options, GError **error)
{
    struct service *service = g_new0(struct service, 1);
    service->store = store_open(options.store, wake_loop, service, error);
    if (!service->store) {
        g_free(service);
        return NULL;
    }
    service->loop = loop;
    service->cache =
        cache_new(options.cache_bytes - options.cache_bytes / ANSWER_SHARE, RESULTS_PER_PLAN);
    service->answers = cache_new(options.cache_bytes / ANSWER_SHARE, 0);
    service->decisions = decision_log_new(service);
    service->started_us = g_get_monotonic_time();
    uv_async_init(loop, &service->jobs_finished, finish_jobs);
    service->jobs_finished.data = service;
    uv_unref((uv_handle_t *)&service->jobs_finished);
    return service;
}

void service_close(struct service *service)
{
    decision_log_flush(service->decisions);
    uv_run(service->loop, UV_RUN_DEFAULT);
    cache_free(service->cache);
    cache_free(service->answers);
    store_close(service->store);
    decision_log_close(service->decisions);
    uv_close((uv_handle_t *)&service->jobs_finished, NULL);
    uv_run(service->loop, UV_RUN_DEFAULT);
    g_free(service);
}

void service_submit(struct service *service, struct job *job)
{
    service->jobs_out++;
    uv_ref((uv_handle_t *)&service->jobs_finished);
    store_submit(service->store, job);
}

void service_job_done(struct service *service)
{
    if (--service->jobs_out == 0)
        uv_unref((uv_handle_t *)&service->jobs_finished);
}
