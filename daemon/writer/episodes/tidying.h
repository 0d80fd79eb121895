/* Follows forgetting, at leisure: writes W again without the forgotten episodes, a segment at a
 * time so that memory never doubles, then frees unused names and gives the file's space back. */
#pragma once

#include "daemon/writer/writer.h"

struct tidying {
    /* By the monotonic clock. INT64_MAX while there is nothing to do. */
    int64_t due_us;
    int64_t latest_us;
    /* Episodes that have been removed since the last tidying, and those that retention took. */
    uint64_t removed;
    uint64_t expired;
    /* Those that the index of keys still has. */
    uint64_t stale_keys;
};

/* An earlier run may have left work. */
struct tidying tidying_begin(void);
void tidying_note_removal(struct tidying *tidying, uint64_t count, uint64_t of_all);

/* Both outside a transaction. The first does one step if it is due, and returns when the next is.
 */
int64_t tidying_go_on(struct writer *writer);
void tidying_finish(struct writer *writer);
