#include "daemon/rpc/decision_log.h"

#include "daemon/base/global_id.h"
#include "daemon/writer/decisions/decisions.h"

enum {
    FLUSH_DELAY_MS = 500,
    /* Large sets of moves do not end a block soon, since the next would need them again. */
    MAX_BLOCK_BYTES = 4 << 20,
    /* Beyond this the disk is not keeping up, and planning must not wait for it. */
    MAX_QUEUED_BYTES = 64 << 20,
};

struct block_job {
    struct job job;
    struct decision_log *log;
    struct decision_block block;
};

struct decision_log {
    struct service *service;
    uv_timer_t timer;
    /* By the loop's clock. Until then a block stays open, so that its decisions share their sets.
     */
    uint64_t next_flush_ms;
    uint64_t next_id;
    /* NULL between blocks. */
    struct block_job *open;
    size_t queued_bytes;
    uint64_t lost;
};

struct decision_log *decision_log_new(struct service *service)
{
    struct decision_log *log = g_new0(struct decision_log, 1);
    log->service = service;
    log->next_id = global_id_draw();
    uv_timer_init(service->loop, &log->timer);
    log->timer.data = log;
    uv_unref((uv_handle_t *)&log->timer);
    return log;
}

static void free_log(uv_handle_t *timer)
{
    g_free(timer->data);
}

void decision_log_close(struct decision_log *log)
{
    uv_close((uv_handle_t *)&log->timer, free_log);
}

static bool hand_over_block(struct writer *writer, struct job *job, G_GNUC_UNUSED GError **error)
{
    decisions_append(writer->decisions, &((struct block_job *)job)->block);
    return true;
}

static void free_block(struct block_job *job, bool stored)
{
    job->log->lost += stored ? 0 : job->block.count;
    g_clear_error(&job->job.error);
    decision_block_clear(&job->block);
    g_free(job);
}

static void finish_block(struct job *job)
{
    struct block_job *block_job = (struct block_job *)job;
    block_job->log->queued_bytes -= decision_block_bytes(&block_job->block);
    service_job_done(block_job->log->service);
    free_block(block_job, !job->error);
}

void decision_log_flush(struct decision_log *log)
{
    struct block_job *job = g_steal_pointer(&log->open);
    if (!job)
        return;
    uv_timer_stop(&log->timer);
    if (log->queued_bytes > MAX_QUEUED_BYTES) {
        free_block(job, false);
        return;
    }
    log->queued_bytes += decision_block_bytes(&job->block);
    service_submit(log->service, &job->job);
}

static void flush_on_time(uv_timer_t *timer)
{
    struct decision_log *log = timer->data;
    log->next_flush_ms = uv_now(timer->loop) + DECISIONS_INTERVAL_MS;
    decision_log_flush(log);
}

static void open_block(struct decision_log *log, const struct memory *memory)
{
    log->open = g_new(struct block_job, 1);
    *log->open = (struct block_job){{.run = hand_over_block, .done = finish_block}, .log = log};
    decision_block_init(&log->open->block, log->next_id, memory);
    uint64_t now_ms = uv_now(log->service->loop);
    uv_timer_start(&log->timer, flush_on_time,
                   MAX(log->next_flush_ms, now_ms + FLUSH_DELAY_MS) - now_ms, 0);
}

uint64_t decision_log_add(struct decision_log *log, const struct plan *plan,
                          const struct memory *memory)
{
    if (log->open && log->open->block.closures != memory->closures)
        decision_log_flush(log);
    if (!log->open)
        open_block(log, memory);
    decision_block_add(&log->open->block, plan->record, &plan->basis, g_get_real_time());
    if (log->open->block.records->len >= DECISIONS_FULL_BYTES ||
        decision_block_bytes(&log->open->block) >= MAX_BLOCK_BYTES)
        decision_log_flush(log);
    return log->next_id++;
}

uint64_t decision_log_lost(const struct decision_log *log)
{
    return log->lost;
}

uint32_t decision_log_unflushed(const struct decision_log *log)
{
    return log->open ? log->open->block.count : 0;
}
