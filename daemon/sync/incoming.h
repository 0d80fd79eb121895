/* Turns a stream's messages into checked records. */
#pragma once

#include "daemon/sync/reader.h"
#include "daemon/writer/sharing/records.h"
#include "daemon/writer/store.h"

/* A record within `sent` gets only its span. What is wrong with one is its refusal, and no error.
 */
bool incoming_decode(const struct reader *reader, const struct delivery *delivery,
                     const struct spans *sent, struct pool *pool, struct record *record,
                     GError **error);

/* Adds what the record closes to a job's `early`. */
void incoming_list_early(const struct record *record, struct store *store, GPtrArray *early);
