/* Forgets the oldest episodes beyond a number or an age, a few at a time. */
#pragma once

#include "daemon/writer/writer.h"

/* 0 means no limit. */
struct retention {
    uint64_t episodes;
    int64_t age_us;
};

struct retainer {
    struct retention limits;
    /* The sequence numbers of those that are to go, ascending, or NULL. */
    GArray *surplus;
    /* How many had ever been forgotten after the last step. Other forgetting outdates the list. */
    uint64_t forgotten;
    /* By the monotonic clock. */
    int64_t next_step_us;
    int64_t next_age_check_us;
};

/* Call outside a transaction. Returns when there is more to do, by the monotonic clock. Unless
 * `exact`, it waits until a limit is passed by enough to be worth the work. */
int64_t retention_go_on(struct writer *writer, struct retainer *retainer, bool exact);
void retainer_clear(struct retainer *retainer);
