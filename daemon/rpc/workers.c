#include "daemon/rpc/workers.h"

#include <sys/eventfd.h>
#include <sys/resource.h>
#include <unistd.h>

enum {
    WORKER_COUNT = 4,
    /* Most plans run here, so they must not starve beside other programs. */
    EXTRA_NICENESS = 3,
};

struct workers {
    GAsyncQueue *waiting;
    GAsyncQueue *finished;
    int signal;
    uv_poll_t poll;
    uint32_t unfinished;
    GThread *threads[WORKER_COUNT];
};

static struct work STOP;

static void *run_worker(void *data)
{
    struct workers *workers = data;
    setpriority(PRIO_PROCESS, (id_t)gettid(), getpriority(PRIO_PROCESS, 0) + EXTRA_NICENESS);
    for (struct work *work; (work = g_async_queue_pop(workers->waiting)) != &STOP;) {
        work->run(work->data);
        g_async_queue_push(workers->finished, work);
        eventfd_write(workers->signal, 1);
    }
    return NULL;
}

static void finish_work(uv_poll_t *poll, G_GNUC_UNUSED int status, G_GNUC_UNUSED int events)
{
    struct workers *workers = poll->data;
    eventfd_t count = 0;
    eventfd_read(workers->signal, &count);
    for (; count > 0; count--) {
        struct work *work = g_async_queue_pop(workers->finished);
        if (--workers->unfinished == 0)
            uv_unref((uv_handle_t *)poll);
        work->done(work->data);
    }
}

struct workers *workers_new(uv_loop_t *loop)
{
    struct workers *workers = g_new(struct workers, 1);
    *workers = (struct workers){g_async_queue_new(), g_async_queue_new(),
                                eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK), .poll.data = workers};
    if (workers->signal < 0 || uv_poll_init(loop, &workers->poll, workers->signal) != 0)
        g_error("cannot wait for the workers: %s", g_strerror(errno));
    uv_poll_start(&workers->poll, UV_READABLE, finish_work);
    uv_unref((uv_handle_t *)&workers->poll);
    for (int i = 0; i < WORKER_COUNT; i++)
        workers->threads[i] = g_thread_new("enad-worker", run_worker, workers);
    return workers;
}

static void free_workers(uv_handle_t *poll)
{
    struct workers *workers = poll->data;
    close(workers->signal);
    g_async_queue_unref(workers->waiting);
    g_async_queue_unref(workers->finished);
    g_free(workers);
}

void workers_close(struct workers *workers)
{
    for (int i = 0; i < WORKER_COUNT; i++)
        g_async_queue_push(workers->waiting, &STOP);
    for (int i = 0; i < WORKER_COUNT; i++)
        g_thread_join(workers->threads[i]);
    uv_close((uv_handle_t *)&workers->poll, free_workers);
}

void workers_submit(struct workers *workers, struct work *work)
{
    workers->unfinished++;
    uv_ref((uv_handle_t *)&workers->poll);
    g_async_queue_push(workers->waiting, work);
}
