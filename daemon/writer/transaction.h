/* Changes the tables and memory together, or neither, and publishes the new version. */
#pragma once

#include <glib.h>
#include <stdbool.h>

#define OUTCOME_UNKNOWN_PREFIX "outcome unknown: "

struct transaction {
    /* The episodes that it adds, and the sequence numbers of those that it removes. */
    struct draft *draft;
    GArray *removed;
    /* Set by a change that should be made again in memory alone if its commit fails. */
    bool needs_no_disk;
    /* It is being made so. */
    bool diskless;
};

struct writer;

/* Changes are made between these two, to the tables and to the working copy alike. If any statement
 * or the commit fails, both are put back. Otherwise the writer's `memory` becomes the new version.
 */
void transaction_begin(struct writer *writer);
bool transaction_commit(struct writer *writer, GError **error);

/* Between these two, statements do nothing and changes are made to memory alone. */
void transaction_begin_diskless(struct writer *writer);
void transaction_end_diskless(struct writer *writer);

/* Publishes a change to the working copy that changes no answer. */
void transaction_publish(struct writer *writer);
