#include "storage/store.h"

#include <malloc.h>

#include "storage/decisions.h"
#include "storage/inhibitions.h"
#include "storage/weights.h"

enum {
    /* A transaction takes no further jobs once it is this old. */
    MAX_GROUP_US = 20 * 1000,
    /* Small segments change often, so they are stored only now and then. */
    W_SAVE_INTERVAL_US = 5 * G_USEC_PER_SEC,
    W_SAVE_MIN_EPISODES = 1000,
    LARGE_WRITE_STEPS = 100000,
    QUIET_US = 100 * 1000,
};

struct store {
    struct database database;
    GThread *thread;
    struct store_hooks hooks;
    int64_t next_w_save;
    bool w_save_failed;
    struct retention retention;
    int64_t next_retention;
    /* Large writes leave freed memory behind, which is given back once they have ended. */
    uint64_t steps_at_trim;

    /* Guards the rest. */
    GMutex lock;
    GCond changed;
    GQueue waiting;
    GQueue finished;
    bool closing;
    struct memory *memory;
    struct store_status status;
};

/* Publishes the present version, and only then hands back the jobs. */
static void report(struct store *store, GQueue *jobs)
{
    struct database *database = &store->database;
    struct store_status status = {
        .decisions = decisions_kept(database),
        .max_decisions = database->max_decisions,
        .database_bytes =
            (uint64_t)SQL_RUN(&database->sql, "PRAGMA page_count") * database->page_bytes,
        .episodes_replayed = database->episodes_replayed,
    };
    (void)sql_finish(&database->sql, NULL);
    bool changed = store->memory && store->memory != database->memory;
    if (changed)
        store->hooks.prepare(store->hooks.data, store->memory, database->memory);
    bool any = changed || jobs->length > 0;
    g_mutex_lock(&store->lock);
    struct memory *old = store->memory;
    store->memory = memory_ref(database->memory);
    store->status = status;
    while (jobs->length)
        g_queue_push_tail_link(&store->finished, g_queue_pop_head_link(jobs));
    g_mutex_unlock(&store->lock);
    if (any)
        store->hooks.wake(store->hooks.data);
    g_clear_pointer(&old, memory_unref);
}

static struct job *take_next_write(struct store *store)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&store->lock);
    struct job *job = g_queue_peek_head(&store->waiting);
    return job && job->writes ? g_queue_pop_head_link(&store->waiting)->data : NULL;
}

static void run_jobs(struct store *store, struct job *job)
{
    struct database *database = &store->database;
    GQueue group = G_QUEUE_INIT;
    bool writes = job->writes;
    int64_t deadline = g_get_monotonic_time() + MAX_GROUP_US;
    if (writes)
        database_begin(database);
    while (job) {
        job->run(database, job, &job->error);
        g_queue_push_tail_link(&group, &job->link);
        bool room = writes && !database->sql.failure && g_get_monotonic_time() < deadline;
        job = room ? take_next_write(store) : NULL;
    }
    g_autoptr(GError) failure = NULL;
    if (!(writes ? database_commit(database, &failure) : sql_finish(&database->sql, &failure))) {
        g_warning("%s", failure->message);
        for (GList *link = group.head; link; link = link->next) {
            job = link->data;
            g_clear_error(&job->error);
            job->error = g_error_copy(failure);
        }
    }
    report(store, &group);
}

static void save_weights(struct store *store, bool all)
{
    g_autoptr(GError) error = NULL;
    store->w_save_failed = !weights_save(&store->database, all, &error);
    if (error)
        g_warning("could not store W, so the next start will be slower: %s", error->message);
}

static void apply_retention(struct store *store, bool exact)
{
    g_autoptr(GError) error = NULL;
    if (g_get_monotonic_time() < store->next_retention ||
        forget_surplus(&store->database, store->retention, exact, &error))
        return;
    g_warning("could not forget old episodes: %s", error->message);
    store->next_retention = g_get_monotonic_time() + G_TIME_SPAN_MINUTE;
}

static bool has_littered(const struct store *store)
{
    return llabs((int64_t)(store->database.memory->step_count - store->steps_at_trim)) >
           LARGE_WRITE_STEPS;
}

static void give_memory_back(struct store *store)
{
    store->steps_at_trim = store->database.memory->step_count;
    malloc_trim(0);
}

/* Returns when there will be more to do, by the monotonic clock. */
static int64_t keep_house(struct store *store)
{
    struct database *database = &store->database;
    apply_retention(store, false);
    int64_t wait_us = MIN(inhibitions_keep_time(database), G_TIME_SPAN_HOUR);
    int64_t now = g_get_monotonic_time();
    if (database->memory != store->memory)
        report(store, &(GQueue)G_QUEUE_INIT);
    if (database->head.version.imprints - database->w_sequence < W_SAVE_MIN_EPISODES)
        store->next_w_save = now + W_SAVE_INTERVAL_US;
    bool overdue = now >= store->next_w_save;
    if (overdue || !store->w_save_failed)
        save_weights(store, overdue);
    if (overdue)
        store->next_w_save = now + W_SAVE_INTERVAL_US;
    return MIN(now + (has_littered(store) ? MIN(wait_us, QUIET_US) : wait_us), store->next_w_save);
}

static void *run_writer(void *data)
{
    struct store *store = data;
    for (bool closing = false; !closing;) {
        int64_t deadline = keep_house(store);
        g_mutex_lock(&store->lock);
        if (!store->waiting.length && !store->closing)
            g_cond_wait_until(&store->changed, &store->lock, deadline);
        GList *link = g_queue_pop_head_link(&store->waiting);
        closing = store->closing && !link;
        g_mutex_unlock(&store->lock);
        if (link)
            run_jobs(store, link->data);
        else if (has_littered(store))
            give_memory_back(store);
    }
    save_weights(store, true);
    return NULL;
}

struct store *store_open(struct store_options options, struct store_hooks hooks, GError **error)
{
    struct store *store = g_new0(struct store, 1);
    if (!database_open(&store->database, options.path, options.max_decisions, error)) {
        g_prefix_error(error, "%s: ", options.path);
        database_close(&store->database);
        g_free(store);
        return NULL;
    }
    store->hooks = hooks;
    store->next_w_save = g_get_monotonic_time() + W_SAVE_INTERVAL_US;
    g_mutex_init(&store->lock);
    g_cond_init(&store->changed);
    store->retention = options.retention;
    apply_retention(store, true);
    inhibitions_keep_time(&store->database);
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
    memory_unref(store->memory);
    database_close(&store->database);
    g_cond_clear(&store->changed);
    g_mutex_clear(&store->lock);
    g_free(store);
}

void store_submit(struct store *store, struct job *job)
{
    job->link = (GList){.data = job};
    g_mutex_lock(&store->lock);
    g_queue_push_tail_link(&store->waiting, &job->link);
    g_mutex_unlock(&store->lock);
    g_cond_signal(&store->changed);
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

struct memory *store_memory(struct store *store)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&store->lock);
    return memory_ref(store->memory);
}

struct store_status store_status(struct store *store)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&store->lock);
    return store->status;
}
