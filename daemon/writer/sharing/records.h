/* Reads changes back from the tables for a stream, and takes in those that come from one. */
#pragma once

#include "daemon/writer/sharing/ledger.h"
#include "record.pb-c.h"

struct record {
    struct span span;
    /* NULL in a record that this gateway has just sent, and in one that is refused. */
    Enad__Sharing__Changes *changes;
    const char *refusal;
};

/* Appends records of the start of `span`, which must be held, until `*room` bytes are used up. They
 * own nothing but what is in the pool. */
void records_read(struct writer *writer, struct span span, int64_t *room, struct pool *pool,
                  GArray *records);

/* For want of memory, takes in all but the episodes, and leaves the bookmark where it is. */
bool records_skim(struct writer *writer, struct stream *stream, const GArray *records,
                  GError **error);

/* Takes in checked records and moves the stream's bookmark. For the closures, call it within a
 * transaction, and again without the disk if that fails. For the memory it makes its own. */
bool records_take(struct writer *writer, struct stream *stream, const GArray *records,
                  struct bookmark bookmark, GError **error);
