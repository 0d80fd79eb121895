/* The writer thread. It owns the database, runs jobs in the order they come, commits neighbouring
 * writes together, and publishes each new version of memory before it reports their jobs done. */
#pragma once

#include "daemon/base/histogram.h"
#include "daemon/writer/backup.h"
#include "daemon/writer/episodes/clocks.h"
#include "daemon/writer/episodes/retention.h"
#include "daemon/writer/sharing/sharing.h"
#include "daemon/writer/writer.h"

enum {
    /* A job's early inhibitions hold once it, or the work ahead of it, has taken this long. Before
     * that they would only make the planner work twice. */
    STORE_PATIENCE_MS = 10
};

struct job {
    /* Runs on the writer thread. It may refuse with an error if it has changed nothing. SQL
     * failures are noticed without its help. If it sets `needs_no_disk` and the commit fails, it
     * runs again without the disk. */
    bool (*run)(struct writer *writer, struct job *job, GError **error);
    /* Runs in store_finish_jobs. NULL for store_run. */
    void (*done)(struct job *job);
    bool writes;
    /* Optional: the inhibitions that it will put in force. If it has to wait, they hold meanwhile.
     */
    const GPtrArray *early;
    /* By the clock that counts from boot; 0 until the store knows of it. */
    int64_t arrived_us;
    GError *error;
    /* What its run did. */
    bool changed_memory;
    bool needs_no_disk;
    bool finished;
    GList link;
};

struct store_status {
    uint64_t decisions;
    uint64_t max_decisions;
    uint64_t database_bytes;
    uint64_t episodes_replayed;
    struct wrong_clocks wrong_clocks;
    uint64_t decisions_lost;
    struct histogram commits;
    bool inhibitions_unstored;
    /* For how long the writer has been at one piece of work; 0 if that is nothing unusual. */
    int64_t stalled_us;
    struct sharing_status sharing;
    /* Empty while writes succeed. */
    char failure[256];
};

struct store_options {
    const char *path;
    uint64_t max_decisions;
    struct retention retention;
    /* NULL without replication. See sharing_join. */
    const char *site;
};

/* The first is called on the writer thread, and the second on any. */
struct store_hooks {
    /* Before `next` is published in place of `last`. */
    void (*prepare)(void *data, const struct memory *last, const struct memory *next);
    /* When there are jobs for store_finish_jobs, or a new version. */
    void (*wake)(void *data);
    void *data;
};

struct store *store_open(struct store_options options, struct store_hooks hooks, GError **error);
/* No hook is called before this. */
void store_start(struct store *store);

/* Finishes the jobs that are left. All references to memory must have been dropped. */
void store_close(struct store *store);

/* For a job that cannot be submitted yet, and counts as waiting from now. It needs `early`. Submit
 * or withdraw it later. */
void store_announce(struct store *store, struct job *job);
void store_withdraw(struct store *store, struct job *job);

void store_submit(struct store *store, struct job *job);
void store_finish_jobs(struct store *store);

/* Waits until the job is done. For any thread but the loop's and the writer. */
void store_run(struct store *store, struct job *job);

/* For any thread. Returns a reference. */
struct memory *store_memory(struct store *store);
/* The same without the early inhibitions that arrived from that time on, or without any. */
struct memory *store_memory_before(struct store *store, int64_t time_us);
struct memory *store_stored_memory(struct store *store);
/* Adds a reference to each inhibition that this gateway's clients have made or renewed: first those
 * in force since that time, then those that wait. */
void store_list_grants(struct store *store, int64_t since_us, GPtrArray *grants);
/* For how long the oldest job with early inhibitions has waited, or 0. */
int64_t store_early_wait_us(struct store *store);
struct store_status store_status(struct store *store);
uint64_t store_new_inhibition_id(struct store *store);
const char *store_path(const struct store *store);
/* The site that the database has joined, or NULL. */
const char *store_site(const struct store *store);
/* The grantor of this run's leases. */
uint64_t store_grantor(const struct store *store);
struct backups *store_backups(const struct store *store);
