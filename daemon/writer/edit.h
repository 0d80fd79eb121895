/* The one record of what this gateway changes. Each operation announces its edits as it makes them,
 * and replication listens. What comes from other gateways is not announced. */
#pragma once

#include "daemon/site/closures.h"
#include "storage/import_tables.h"

enum edit_kind {
    /* With `sequence`, `id` and `episode`. */
    EDIT_IMPRINT,
    /* With `sequence`, and the annotations `before` and `after`. */
    EDIT_RETAG,
    /* With `sequence`, while the episode's row is still there. With `run` if it is on request. */
    EDIT_FORGET,
    /* Of the trajectories that wait for another arena. */
    EDIT_FORGET_WAITING,
    /* With the `id` of a new entry of TABLE_CODES. */
    EDIT_CODE,
    /* The working copy has the new state of these four. */
    EDIT_MAP,
    EDIT_ARENA,
    EDIT_ALIASES,
    EDIT_TIME_ZONE,
    /* With `attribute`. */
    EDIT_SET_ATTRIBUTE,
    EDIT_REMOVE_ATTRIBUTE,
    /* Or renew. With `inhibition`. */
    EDIT_INHIBIT,
    /* With the inhibition's `id`. */
    EDIT_RELEASE,
    EDIT_EXPIRE,
    /* Its time is up here, and it stays in force for another gateway's sake. */
    EDIT_DOUBT,
    /* A request that held early has been refused. */
    EDIT_RETRACT,
};

/* It borrows all that it points to. */
struct edit {
    enum edit_kind kind;
    uint64_t sequence;
    uint64_t id;
    uint32_t before;
    uint32_t after;
    struct forgotten_run run;
    const Enad__V1__Episode *episode;
    Enad__V1__NodeAttribute *attribute;
    const struct inhibition *inhibition;
};

struct writer;

/* What a listener stores is part of the same transaction as the edit. */
struct edit_listener {
    void (*note_edit)(struct writer *writer, const struct edit *edit);
    void (*before_commit)(struct writer *writer);
    void (*after_transaction)(struct writer *writer, bool committed);
    /* Another gateway has made or renewed the inhibition, and has not said that it has ended. */
    bool (*is_held_elsewhere)(struct writer *writer, uint64_t inhibition_id);
};
