/* The inhibitions in force at one version. Immutable. */
#pragma once

#include "daemon/site/site.h"
#include "enad.pb-c.h"

/* One state of an inhibition; renewing it makes another. Reference-counted. */
struct inhibition {
    struct pool storage;
    Enad__V1__Inhibition *record;
    /* Its row in the database, and that of its first state. */
    int64_t row;
    int64_t first_row;
    /* 0 if it does not expire. The deadline is by the clock that counts from boot. */
    int64_t ttl_us;
    int64_t deadline_us;
    /* When it was last made or renewed in this run of this gateway, by the same clock; or 0. */
    int64_t granted_us;
    /* The row holds the deadline of an earlier boot. */
    bool stale;
    /* It stands in for one that is still waiting for the writer. */
    bool is_early;
    /* The writer's own: a client has just made or renewed it, and may not have had its reply. */
    bool awaits_reply;
};

struct closure {
    struct inhibition *inhibition;
    Enad__V1__Inhibition *record;
    /* Sets: those of its pinned places that the catalog has. They take no account of renaming. */
    struct ids nodes;
    struct ids to_nodes;
    struct ids namesakes;
};

struct closures {
    struct pool storage;
    uint32_t count;
    struct closure at[];
};

/* Copies the record. */
struct inhibition *inhibition_new(const Enad__V1__Inhibition *record);
void inhibition_unref(struct inhibition *inhibition);

struct closures *closures_new(const GPtrArray *inhibitions, const struct site *site,
                              struct catalog *catalog);
struct closures *closures_ref(struct closures *closures);
void closures_unref(struct closures *closures);

bool closures_equal(const struct closures *a, const struct closures *b);
/* As clients see them. */
Enad__V1__Inhibition **closures_list(const struct closures *closures, struct pool *pool,
                                     size_t *count);

static inline bool closes_edge(const Enad__V1__Inhibition *record)
{
    return *record->to_node || *record->action;
}
