#include "daemon/writer/store.h"

#include <malloc.h>

#include "daemon/writer/decisions/decisions.h"
#include "daemon/writer/episodes/episodes.h"
#include "daemon/writer/episodes/stored_w.h"
#include "daemon/writer/inhibitions/inhibitions.h"
#include "daemon/writer/inhibitions/stored_inhibitions.h"
#include "daemon/writer/sharing/ledger.h"
#include "daemon/writer/sharing/sharing.h"
#include "proto/contract.h"

enum {
    /* A transaction takes no further jobs once it is this old. */
    MAX_GROUP_US = 20 * 1000,
    /* Small segments change often, so they are stored only now and then. */
    W_SAVE_INTERVAL_US = 5 * G_USEC_PER_SEC,
    W_SAVE_MIN_EPISODES = 1000,
    TRIM_DELAY_US = 5 * G_USEC_PER_SEC,
    /* A checkpoint waits for such a lull, so that it seldom holds up a reply. */
    CHECKPOINT_DELAY_US = 20 * 1000,
    STALL_US = G_USEC_PER_SEC,
    RETRY_US = G_USEC_PER_SEC,
    SHARING_SAVE_INTERVAL_US = 30 * G_USEC_PER_SEC,
};

struct store {
    struct writer writer;
    char *path;
    struct backups *backups;
    GThread *thread;
    struct store_hooks hooks;
    int64_t next_w_save;
    bool w_save_failed;
    struct retainer retainer;
    /* When to try again to store what is in memory alone. */
    int64_t next_retry;
    int64_t next_sharing_save;
    int64_t next_checkpoint;
    /* Writes and plans leave freed memory behind. When to give it back; INT64_MAX while idle. */
    int64_t next_trim;
    struct histogram commits;

    /* Guards the rest. */
    GMutex lock;
    GCond changed;
    GCond ran;
    GQueue waiting;
    GQueue finished;
    bool closing;
    struct memory *memory;
    struct store_status status;
    /* When the writer last turned to its queue, by the clock that counts from boot; 0 while idle.
     */
    int64_t busy_since;
    /* The unfinished jobs that have early inhibitions, and NULL or `memory` with those. */
    GQueue early_jobs;
    struct memory *early_memory;
    /* Once shown, they stay until those jobs are done. */
    bool shows_early;
};

/* Publishes the present version, and only then hands back the jobs. */
static void report(struct store *store, GQueue *jobs)
{
    struct writer *writer = &store->writer;
    struct decisions_status decisions = decisions_status(writer->decisions);
    struct store_status status = {
        .decisions = decisions.kept,
        .max_decisions = decisions.max_kept,
        .database_bytes = sql_file_bytes(&writer->sql),
        .episodes_replayed = writer->episodes->replayed,
        .wrong_clocks = writer->episodes->wrong_clocks,
        .decisions_lost = decisions.lost,
        .commits = store->commits,
        .inhibitions_unstored = writer->inhibitions->unstored,
        .sharing = sharing_wake_streams(writer),
    };
    if (writer->failures.message)
        g_strlcpy(status.failure, writer->failures.message, sizeof(status.failure));
    (void)sql_finish(&writer->sql, NULL);
    bool changed = store->memory && store->memory != writer->memory;
    if (changed)
        store->hooks.prepare(store->hooks.data, store->memory, writer->memory);
    bool any = changed;
    g_mutex_lock(&store->lock);
    struct memory *old = store->memory;
    store->memory = memory_ref(writer->memory);
    store->status = status;
    struct memory *early = g_steal_pointer(&store->early_memory);
    while (jobs->length) {
        struct job *job = g_queue_pop_head_link(jobs)->data;
        job->finished = true;
        if (job->early)
            g_queue_remove(&store->early_jobs, job);
        any |= job->done != NULL;
        if (job->done)
            g_queue_push_tail_link(&store->finished, &job->link);
        else
            g_cond_broadcast(&store->ran);
    }
    store->shows_early &= store->early_jobs.length > 0;
    g_mutex_unlock(&store->lock);
    if (any || early)
        store->hooks.wake(store->hooks.data);
    g_clear_pointer(&old, memory_unref);
    g_clear_pointer(&early, memory_unref);
}

static struct job *take_next_write(struct store *store)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&store->lock);
    struct job *job = g_queue_peek_head(&store->waiting);
    return job && job->writes ? g_queue_pop_head_link(&store->waiting)->data : NULL;
}

static void run_job(struct writer *writer, struct job *job)
{
    uint64_t version = writer->working.version.number;
    writer->transaction.needs_no_disk = false;
    job->run(writer, job, &job->error);
    job->changed_memory = writer->working.version.number != version;
    job->needs_no_disk = writer->transaction.needs_no_disk;
}

static GError *failure_of(const struct job *job, const GError *failure)
{
    if (job->changed_memory || !g_str_has_prefix(failure->message, OUTCOME_UNKNOWN_PREFIX))
        return g_error_copy(failure);
    return g_error_new_literal(ENAD_ERROR, ENAD__V1__ERROR_CODE__ERROR_CODE_STORAGE,
                               failure->message + strlen(OUTCOME_UNKNOWN_PREFIX));
}

static void fail_jobs(struct writer *writer, GQueue *jobs, const GError *failure)
{
    transaction_begin_diskless(writer);
    for (GList *link = jobs->head; link; link = link->next) {
        struct job *job = link->data;
        g_clear_error(&job->error);
        if (job->writes && job->needs_no_disk)
            run_job(writer, job);
        else
            job->error = failure_of(job, failure);
    }
    transaction_end_diskless(writer);
}

static bool commit(struct store *store, GError **error)
{
    int64_t began = g_get_monotonic_time();
    bool committed = transaction_commit(&store->writer, error);
    histogram_add(&store->commits, g_get_monotonic_time() - began);
    return committed;
}

static void run_jobs(struct store *store, struct job *job)
{
    struct writer *writer = &store->writer;
    GQueue group = G_QUEUE_INIT;
    bool writes = job->writes;
    int64_t deadline = g_get_monotonic_time() + MAX_GROUP_US;
    if (writes)
        transaction_begin(writer);
    while (job) {
        run_job(writer, job);
        g_queue_push_tail_link(&group, &job->link);
        bool room = writes && !writer->sql.failure && g_get_monotonic_time() < deadline;
        job = room ? take_next_write(store) : NULL;
    }
    g_autoptr(GError) failure = NULL;
    if (!writes && !sql_finish(&writer->sql, &failure))
        failure_log_note_failure(&writer->failures, failure->message);
    if (failure || (writes && !commit(store, &failure)))
        fail_jobs(writer, &group, failure);
    report(store, &group);
}

static void save_w(struct store *store, bool all)
{
    store->w_save_failed = !stored_w_save(&store->writer, all, NULL);
}

static bool has_backlog(const struct writer *writer)
{
    return writer->inhibitions->unstored || decisions_status(writer->decisions).held;
}

static int64_t backlog_due_us(const struct store *store)
{
    const struct writer *writer = &store->writer;
    return MAX(store->next_retry,
               writer->inhibitions->unstored ? 0 : decisions_due_us(writer->decisions));
}

/* Every transaction takes the inhibitions along. They go first, since they need little room. */
static bool store_some_backlog(struct writer *writer)
{
    if (!writer->inhibitions->unstored)
        return decisions_store_held(writer);
    transaction_begin(writer);
    return transaction_commit(writer, NULL);
}

static void retry_backlog(struct store *store)
{
    if (g_get_monotonic_time() < backlog_due_us(store))
        return;
    if (!store_some_backlog(&store->writer))
        store->next_retry = g_get_monotonic_time() + RETRY_US;
    report(store, &(GQueue)G_QUEUE_INIT);
}

static void store_last_things(struct store *store)
{
    struct writer *writer = &store->writer;
    while (has_backlog(writer) && store_some_backlog(writer))
        continue;
    if (writer->inhibitions->unstored)
        g_warning("the latest changes to the inhibitions could not be stored, and are lost");
    sharing_save(writer);
    /* No reader is left, and the last version would hold on to all that tidying replaces. */
    g_clear_pointer(&store->memory, memory_unref);
    tidying_finish(writer);
    save_w(store, true);
}

static void give_memory_back(struct store *store)
{
    store->next_trim = INT64_MAX;
    malloc_trim(0);
}

/* Returns when there is more to do. Each version is handed on at once, so that the last can go. */
static int64_t keep_forgetting(struct store *store)
{
    struct writer *writer = &store->writer;
    int64_t next_us = retention_go_on(writer, &store->retainer, false);
    if (writer->memory != store->memory)
        report(store, &(GQueue)G_QUEUE_INIT);
    int64_t due_us = writer->episodes->tidying.due_us;
    int64_t next_tidying_us = tidying_go_on(writer);
    if (writer->memory != store->memory || next_tidying_us != due_us) {
        report(store, &(GQueue)G_QUEUE_INIT);
        store->next_trim = MIN(store->next_trim, g_get_monotonic_time() + TRIM_DELAY_US);
    }
    return MIN(next_us, next_tidying_us);
}

/* A renewal that came in time may be among those that wait. */
static int64_t time_of_work_done(struct store *store)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&store->lock);
    const struct job *oldest = g_queue_peek_head(&store->waiting);
    const struct job *early = g_queue_peek_head(&store->early_jobs);
    int64_t time_us = oldest ? oldest->arrived_us : time_since_boot();
    return early ? MIN(time_us, early->arrived_us) : time_us;
}

/* Returns when there will be more to do, by the monotonic clock. */
static int64_t do_upkeep(struct store *store)
{
    struct writer *writer = &store->writer;
    retry_backlog(store);
    backups_drop_idle(store->backups);
    int64_t wait_us = inhibitions_keep_time(writer, time_of_work_done(store));
    wait_us = MIN(wait_us, G_TIME_SPAN_HOUR);
    int64_t now = g_get_monotonic_time();
    wait_us = MIN(wait_us, keep_forgetting(store) - now);
    if (writer->working.version.imprints - writer->episodes->last_in_stored_w < W_SAVE_MIN_EPISODES)
        store->next_w_save = now + W_SAVE_INTERVAL_US;
    bool overdue = now >= store->next_w_save;
    if (overdue || !store->w_save_failed)
        save_w(store, overdue);
    if (overdue)
        store->next_w_save = now + W_SAVE_INTERVAL_US;
    if (now >= store->next_sharing_save) {
        sharing_save(writer);
        store->next_sharing_save = now + SHARING_SAVE_INTERVAL_US;
    }
    if (has_backlog(writer))
        wait_us = MIN(wait_us, backlog_due_us(store) - now);
    if (writer->sql.log_is_long && now >= store->next_checkpoint)
        sql_checkpoint(&writer->sql);
    if (writer->sql.log_is_long)
        wait_us = MIN(wait_us, store->next_checkpoint - now);
    if (now >= store->next_trim)
        give_memory_back(store);
    return MIN(now + wait_us, MIN(store->next_trim, store->next_w_save));
}

static void *run_writer(void *data)
{
    struct store *store = data;
    for (bool closing = false; !closing;) {
        int64_t deadline = do_upkeep(store);
        g_mutex_lock(&store->lock);
        store->busy_since = 0;
        if (!store->waiting.length && !store->closing)
            g_cond_wait_until(&store->changed, &store->lock, deadline);
        store->busy_since = time_since_boot();
        GList *link = g_queue_pop_head_link(&store->waiting);
        closing = store->closing && !link;
        g_mutex_unlock(&store->lock);
        if (!link)
            continue;
        run_jobs(store, link->data);
        int64_t now = g_get_monotonic_time();
        store->next_checkpoint = now + CHECKPOINT_DELAY_US;
        store->next_trim = MIN(store->next_trim, now + TRIM_DELAY_US);
    }
    store_last_things(store);
    return NULL;
}

struct store *store_open(struct store_options options, struct store_hooks hooks, GError **error)
{
    struct store *store = g_new0(struct store, 1);
    if (!writer_open(&store->writer, options.path, options.max_decisions, error) ||
        (options.site && !sharing_join(&store->writer, options.site, error))) {
        g_prefix_error(error, "%s: ", options.path);
        writer_close(&store->writer);
        g_free(store);
        return NULL;
    }
    store->path = g_strdup(options.path);
    store->backups = backups_new(store->path);
    store->hooks = hooks;
    store->next_w_save = g_get_monotonic_time() + W_SAVE_INTERVAL_US;
    g_mutex_init(&store->lock);
    g_cond_init(&store->changed);
    g_cond_init(&store->ran);
    store->retainer.limits = options.retention;
    retention_go_on(&store->writer, &store->retainer, true);
    inhibitions_keep_time(&store->writer, time_since_boot());
    report(store, &(GQueue)G_QUEUE_INIT);
    return store;
}

void store_start(struct store *store)
{
    store->thread = g_thread_new("enad-writer", run_writer, store);
}

void store_close(struct store *store)
{
    g_mutex_lock(&store->lock);
    store->closing = true;
    g_cond_signal(&store->changed);
    g_mutex_unlock(&store->lock);
    g_thread_join(store->thread);
    store_finish_jobs(store);
    backups_free(store->backups);
    g_free(store->path);
    retainer_clear(&store->retainer);
    writer_close(&store->writer);
    g_cond_clear(&store->changed);
    g_cond_clear(&store->ran);
    g_mutex_clear(&store->lock);
    g_free(store);
}

static bool is_behind(struct store *store)
{
    const struct job *oldest = g_queue_peek_head(&store->early_jobs);
    if (!oldest)
        return false;
    int64_t since = MIN(oldest->arrived_us, store->busy_since ? store->busy_since : INT64_MAX);
    return time_since_boot() - since >= STORE_PATIENCE_MS * G_TIME_SPAN_MILLISECOND;
}

static void note_arrival(struct store *store, struct job *job, bool may_run)
{
    job->link = (GList){.data = job};
    g_mutex_lock(&store->lock);
    if (!job->arrived_us && job->early) {
        g_queue_push_tail(&store->early_jobs, job);
        g_clear_pointer(&store->early_memory, memory_unref);
    }
    if (!job->arrived_us)
        job->arrived_us = time_since_boot();
    if (may_run)
        g_queue_push_tail_link(&store->waiting, &job->link);
    bool has_news = job->early && is_behind(store);
    g_mutex_unlock(&store->lock);
    g_cond_signal(&store->changed);
    if (has_news)
        store->hooks.wake(store->hooks.data);
}

void store_announce(struct store *store, struct job *job)
{
    note_arrival(store, job, false);
}

void store_withdraw(struct store *store, struct job *job)
{
    g_mutex_lock(&store->lock);
    g_queue_remove(&store->early_jobs, job);
    g_clear_pointer(&store->early_memory, memory_unref);
    g_mutex_unlock(&store->lock);
    store->hooks.wake(store->hooks.data);
}

void store_submit(struct store *store, struct job *job)
{
    note_arrival(store, job, true);
}

void store_run(struct store *store, struct job *job)
{
    store_submit(store, job);
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&store->lock);
    while (!job->finished)
        g_cond_wait(&store->ran, &store->lock);
}

void store_finish_jobs(struct store *store)
{
    g_mutex_lock(&store->lock);
    GQueue jobs = store->finished;
    g_queue_init(&store->finished);
    g_mutex_unlock(&store->lock);
    while (jobs.length) {
        struct job *job = g_queue_pop_head_link(&jobs)->data;
        job->done(job);
    }
}

static GPtrArray *list_early(const struct store *store, int64_t before_us)
{
    GPtrArray *early = g_ptr_array_new();
    for (const GList *link = store->early_jobs.head; link; link = link->next) {
        const struct job *job = link->data;
        if (job->arrived_us < before_us)
            g_ptr_array_extend(early, (GPtrArray *)job->early, NULL, NULL);
    }
    return early;
}

struct memory *store_memory_before(struct store *store, int64_t time_us)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&store->lock);
    store->shows_early |= is_behind(store);
    if (!store->shows_early)
        return memory_ref(store->memory);
    if (store->early_memory && time_us == INT64_MAX)
        return memory_ref(store->early_memory);
    g_autoptr(GPtrArray) early = list_early(store, time_us);
    struct memory *memory = memory_with_inhibitions(store->memory, early);
    if (time_us == INT64_MAX)
        store->early_memory = memory_ref(memory);
    return memory;
}

struct memory *store_memory(struct store *store)
{
    return store_memory_before(store, INT64_MAX);
}

void store_list_grants(struct store *store, int64_t since_us, GPtrArray *grants)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&store->lock);
    const struct closures *closures = store->memory->closures;
    for (uint32_t i = 0; i < closures->count; i++)
        if (closures->at[i].inhibition->granted_us > since_us)
            g_ptr_array_add(grants, g_atomic_rc_box_acquire(closures->at[i].inhibition));
    g_autoptr(GPtrArray) early = list_early(store, INT64_MAX);
    for (uint32_t i = 0; i < early->len; i++)
        if (((struct inhibition *)early->pdata[i])->granted_us)
            g_ptr_array_add(grants, g_atomic_rc_box_acquire(early->pdata[i]));
}

int64_t store_early_wait_us(struct store *store)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&store->lock);
    const struct job *oldest = g_queue_peek_head(&store->early_jobs);
    return oldest ? time_since_boot() - oldest->arrived_us : 0;
}

struct memory *store_stored_memory(struct store *store)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&store->lock);
    return memory_ref(store->memory);
}

struct store_status store_status(struct store *store)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&store->lock);
    struct store_status status = store->status;
    int64_t busy_us = store->busy_since ? time_since_boot() - store->busy_since : 0;
    status.stalled_us = busy_us >= STALL_US ? busy_us : 0;
    return status;
}

uint64_t store_new_inhibition_id(struct store *store)
{
    return store->writer.inhibitions->next_id++;
}

const char *store_path(const struct store *store)
{
    return store->path;
}

const char *store_site(const struct store *store)
{
    return sharing_site(&store->writer);
}

uint64_t store_grantor(const struct store *store)
{
    return store->writer.ledger->last[LANE_CLOSURES].origin;
}

struct backups *store_backups(const struct store *store)
{
    return store->backups;
}
