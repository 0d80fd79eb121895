/* Reads a stream's records in order, through a consumer that lasts as long as the connection.
 *
 * It asks for one batch at a time, which bounds what waits on a slow link. libnats has a call for
 * that, but one that cannot be woken to send something. */
#pragma once

#include "daemon/sync/jetstream.h"

struct delivery {
    natsMsg *message;
    struct bookmark bookmark;
};

/* An array of them, which owns the messages. */
GArray *deliveries_new(void);

struct reader {
    struct jetstream *stream;
    /* Of natsMsg, and of the marks that reader.c has for a wake-up and for the end. */
    GAsyncQueue *arrivals;
    natsSubscription *subscription;
    char *consumer;
    char *inbox;
    uint64_t received;
    /* How many more the request under way may bring. */
    uint32_t expected;
    int64_t window_bytes;
    int64_t asked_at;
    int64_t next_check;
    uint64_t received_at_check;
    uint64_t delivered_at_check;
    uint64_t unread;
    /* When it was opened, by the broker's date. */
    int64_t opened_ns;
};

/* Call reader_close whether or not this succeeds, and before the stream is closed. */
bool reader_open(struct reader *reader, struct jetstream *stream, GAsyncQueue *arrivals,
                 uint64_t after, GError **error);
void reader_close(struct reader *reader);

/* Adds the messages that have come. Waits for the first until the deadline, or less. */
bool reader_read(struct reader *reader, int64_t deadline, GArray *deliveries, GError **error);

/* For how long the broker had had the message when the reader was opened, by its own clock. */
int64_t reader_age_us(const struct reader *reader, const struct delivery *delivery);

/* Ends the present or the next wait. For any thread, with or without a reader. */
void reader_wake(GAsyncQueue *arrivals);
