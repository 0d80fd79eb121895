/* Which changes a database that has joined a site holds, and which it owes to each stream.
 *
 * The ledger lives in memory and is stored with each commit that changes anything else. If a crash
 * takes back what it learnt in between, some records are only read or sent again. */
#pragma once

#include "daemon/writer/sharing/spans.h"
#include "daemon/writer/writer.h"

/* Inhibitions travel apart, so that they never wait for a bulk transfer. */
enum lane {
    LANE_MEMORY,
    LANE_CLOSURES,
    LANE_COUNT,
};

enum {
    /* The unit in which a stream is rewritten. Part of the format. */
    PAGE_CHANGES = 256
};

/* One lane on one broker. */
struct stream {
    struct stream *next;
    int64_t id;
    char *domain;
    enum lane lane;
    struct bookmark bookmark;
    bool bookmark_unsaved;
    /* Held here, and not seen in the stream. */
    struct spans owed;
    /* In the stream, with content that has been forgotten or overruled. */
    struct spans stale;
    /* The stale page that is being rewritten. It is unset if it becomes stale again meanwhile. */
    struct span rewriting;
    /* Set while the stream is in use. Called on the writer thread when there is more to send. */
    void (*wake)(void *data);
    void *wake_data;
    bool has_news;
};

struct ledger {
    char *site;
    /* What the database held before is being shared. */
    bool joining;
    /* The last change of this run. */
    struct change last[LANE_COUNT];
    struct spans held;
    struct stream *streams;
    struct leases *leases;
    /* Where the changes being taken in come from; NULL for this gateway's own. */
    struct stream *source;
    /* What a rollback takes back. Inhibitions take effect without the disk, and so are not here. */
    struct spans uncommitted;
    uint64_t last_committed;
    /* How many trajectories wait for another arena, unless that has to be counted again. */
    uint64_t waiting;
    bool knows_waiting;
    uint64_t refused;
    uint64_t conflicts;
};

static inline enum lane origin_lane(uint64_t origin)
{
    return origin % LANE_COUNT;
}

/* The positions that share a page with this one. */
static inline struct span page_of(struct change change)
{
    uint64_t first = change.position - change.position % PAGE_CHANGES;
    return (struct span){change.origin, MAX(first, 1), first + PAGE_CHANGES - 1};
}

struct ledger *ledger_new(const char *site);
void ledger_free(struct ledger *ledger);

void ledger_load(struct ledger *ledger, struct sql *sql);

/* A stream that is new to the ledger is owed everything. So is one that is begun again. */
struct stream *ledger_stream(struct ledger *ledger, const char *domain, enum lane lane);
void ledger_begin_again(struct ledger *ledger, struct stream *stream, int64_t anchor_ns);

/* Numbers a change of this gateway's. */
struct change ledger_next(struct ledger *ledger, enum lane lane);
/* Notes changes that have come from `source`. */
void ledger_hold(struct ledger *ledger, struct span span);
/* Has the change's page rewritten in every stream but `source`, where its sender does so. */
void ledger_note_stale(struct ledger *ledger, struct change change);
/* The same for each of an array, which it takes over. */
void ledger_note_all_stale(struct ledger *ledger, GArray *changes);
void ledger_note_stale_in(struct stream *stream, struct change change);

/* Counts and logs what is not taken in. */
void ledger_refuse(struct ledger *ledger, const char *reason);

/* Whether it holds changes that the tables do not say, and whether it differs from them at all. */
bool ledger_holds_more(const struct ledger *ledger);
bool ledger_is_unsaved(const struct ledger *ledger);

/* For the commit. */
void ledger_save(struct ledger *ledger, struct sql *sql);
void ledger_note_saved(struct ledger *ledger);
void ledger_roll_back(struct ledger *ledger);

/* Wakes the streams that have news, and returns how many changes those in use are owed. */
uint64_t ledger_wake_streams(struct ledger *ledger);
