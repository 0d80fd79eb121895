/* Which start times can be believed, by docs/reference/sites.md, and whose clocks are wrong. */
#pragma once

#include "daemon/writer/writer.h"
#include "proto/contract.h"

/* 1990. An earlier date comes from a clock that was never set. */
#define FIRST_REAL_DATE_US (631152000 * G_TIME_SPAN_SECOND)

/* What the gateway knows of the time while it takes in one batch. */
struct clocks {
    struct writer *writer;
    /* By the gateway's own clock, and by the one that it goes by. */
    int64_t own_us;
    int64_t now_us;
    bool is_credible;
    /* Batches that were on time less those that were ahead, and since when that is above 0. */
    int64_t balance;
    int64_t on_time_since_us;
    bool saw_on_time;
    bool saw_ahead;
};

/* Call both within a transaction. */
struct clocks clocks_begin(struct writer *writer);
void clocks_end(const struct clocks *clocks);

/* The start to go by, for a new episode that states this one. */
int64_t clocks_believe(struct clocks *clocks, const Enad__V1__Episode *episode, int64_t stated_us);

/* Another gateway's episode shows whether the site is live, as one's own does. */
void clocks_note_shared(struct writer *writer, const Enad__V1__Episode *episode);

/* The broker's clock has reached this date. */
void clocks_note_broker(struct writer *writer, int64_t date_us);

/* The start for one that a gateway before 0.3 shared. It depends on no memory, so all agree. */
int64_t clocks_believe_unjudged(int64_t stated_us);

enum {
    MAX_WRONG_CLOCKS = 16
};

/* The latest first. */
struct wrong_clocks {
    uint32_t count;
    struct wrong_clock {
        char robot[MAX_NAME_BYTES + 1];
        char author[MAX_NAME_BYTES + 1];
        bool is_gateway;
        uint64_t episodes;
        int64_t stated_us;
        int64_t believed_us;
    } at[MAX_WRONG_CLOCKS];
    /* By the monotonic clock. It applies once the list is full. */
    int64_t quiet_until;
};

/* Counts an episode whose start was not believed, and logs its sender the first time. */
void wrong_clocks_note(struct wrong_clocks *list, const Enad__V1__Episode *episode,
                       int64_t stated_us, int64_t believed_us);
