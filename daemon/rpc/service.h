/* What all sessions share: the store, the planner's cache, the workers and the decision log. */
#pragma once

#include <uv.h>

#include "daemon/plan/workspace.h"
#include "daemon/rpc/budget.h"
#include "daemon/rpc/tokens.h"
#include "daemon/rpc/workers.h"
#include "daemon/sync/replication.h"

struct service_options {
    struct store_options store;
    struct plan_settings planning;
    size_t cache_bytes;
    /* 0 for the default. */
    uint64_t max_memory_bytes;
    /* NULL admits everyone. They must outlive the service. */
    struct tokens *tokens;
    /* NULL without replication. */
    const struct sync_settings *sync;
};

struct service {
    uv_loop_t *loop;
    struct store *store;
    struct replication *replication;
    struct workers *workers;
    struct cache *cache;
    struct trips *trips;
    struct plan_settings planning;
    struct decision_log *decisions;
    struct metrics *metrics;
    /* Keeps the loop running only while the writer has jobs. */
    uv_async_t jobs_finished;
    uint32_t jobs_out;
    /* Tells watchers of inhibitions that have begun to hold early. */
    uv_timer_t early_timer;
    /* The first is being worked on. */
    GQueue slow_calls;
    struct budget budget;
    /* Of the large requests under way. */
    uint64_t request_bytes;
    struct tokens *tokens;
    /* The sessions have yet to be reviewed. */
    bool tokens_changed;
    uv_timer_t token_timer;
    /* All sessions, and those to wake when the inhibitions change or a large request ends. */
    GQueue sessions;
    GQueue sleepers;
    int64_t started_us;
    uint32_t connection_count;
};

struct service *service_open(uv_loop_t *loop, struct service_options options, GError **error);

/* Call once the loop has run dry with every session closed. Stores the last decisions. Returns
 * what replication_stop does. */
bool service_close(struct service *service);

/* As in store.h. Every job's `done` must call service_job_done. */
void service_announce(struct service *service, struct job *job);
void service_withdraw(struct service *service, struct job *job);
void service_submit(struct service *service, struct job *job);
void service_job_done(struct service *service);

/* Whether other inhibitions than these are in force now. */
bool service_closures_differ(struct service *service, const struct closures *closures);
