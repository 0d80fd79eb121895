/* What all sessions share: the store, the planner's cache, the workers and the decision log. */
#pragma once

#include <uv.h>

#include "daemon/planner/cache.h"
#include "storage/store.h"

struct service_options {
    struct store_options store;
    size_t cache_bytes;
};

struct service {
    uv_loop_t *loop;
    struct store *store;
    struct cache *cache;
    /* Apart, so that many small answers cannot push out what they are made from. */
    struct cache *answers;
    struct decision_log *decisions;
    /* Keeps the loop running only while the writer has jobs. */
    uv_async_t jobs_finished;
    uint32_t jobs_out;
    /* The first is being worked on. */
    GQueue slow_calls;
    /* The sessions that watch the inhibitions. */
    GQueue watchers;
    int64_t started_us;
    uint32_t session_count;
};

struct service *service_open(uv_loop_t *loop, struct service_options options, GError **error);

/* Call once the loop has run dry with every session closed. Stores the last decisions. */
void service_close(struct service *service);

/* Every job's `done` must call service_job_done. */
void service_submit(struct service *service, struct job *job);
void service_job_done(struct service *service);
