/* Keeps room for closures on a broker whose store may fill up.
 *
 * A full store refuses every stream alike. So the memory's stream holds some filler, .reserve.N,
 * and after it a seal, .reserve.seal. Whoever meets a full store deletes both. Closures then have
 * the room, since episodes are sent only while the seal is there, and every gateway sees the
 * trouble. */
#pragma once

#include "daemon/sync/jetstream.h"

/* All zeros at first. */
struct reserve {
    bool store_is_full;
    /* By the monotonic clock. */
    int64_t next_check;
    int64_t next_attempt;
    /* What the account had stored after the last attempt to put it back. */
    uint64_t stored_bytes;
};

/* Whether that refusal of a message means a full store. */
bool reserve_is_wanted(jsErrCode refusal);
bool reserve_give_up(struct jetstream *stream, GError **error);

/* Looks for the seal, and puts the reserve back if there may be room again. */
bool reserve_check(struct reserve *reserve, struct jetstream *stream, GError **error);
