/* Gives what comes from the broker the checks that requests get. For any thread. */
#pragma once

#include "daemon/base/pool.h"
#include "daemon/writer/sharing/ledger.h"
#include "record.pb-c.h"

enum {
    RECORD_FORMAT = 1,
    /* A full record, and then the largest map. */
    MAX_CHANGES_BYTES = 48 << 20,
};

/* Both return NULL and an error for anything that a gateway would not have sent. */
Enad__Sharing__Record *record_checks_decode_envelope(ProtobufCBinaryData bytes, const char *site,
                                                     enum lane lane, struct pool *pool,
                                                     GError **error);
Enad__Sharing__Changes *record_checks_decode_changes(ProtobufCBinaryData bytes, struct span span,
                                                     struct pool *pool, GError **error);
