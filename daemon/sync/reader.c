#include "daemon/sync/reader.h"

#include <inttypes.h>

#include "proto/contract.h"

enum {
    BATCH_MESSAGES = 2000,
    /* Room for the largest message that a gateway sends. */
    MIN_WINDOW_BYTES = 72 << 10,
    /* A batch should take no longer, since closures may be waiting behind it on a shared uplink. */
    SLOW_BATCH_US = 400 * 1000,
    CHECK_INTERVAL_US = 2 * G_USEC_PER_SEC,
};

static const int64_t REQUEST_LIFE_NS = 30 * 1000000000LL;
static const int64_t CONSUMER_IDLE_NS = 120 * 1000000000LL;

static char WAKE_UP, END;

G_DEFINE_AUTOPTR_CLEANUP_FUNC(jsConsumerInfo, jsConsumerInfo_Destroy)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(jsMsgMetaData, jsMsgMetaData_Destroy)

static void clear_delivery(void *delivery)
{
    natsMsg_Destroy(((struct delivery *)delivery)->message);
}

GArray *deliveries_new(void)
{
    GArray *deliveries = g_array_new(false, false, sizeof(struct delivery));
    g_array_set_clear_func(deliveries, clear_delivery);
    return deliveries;
}

void reader_wake(GAsyncQueue *arrivals)
{
    g_async_queue_lock(arrivals);
    if (g_async_queue_length_unlocked(arrivals) <= 0)
        g_async_queue_push_unlocked(arrivals, &WAKE_UP);
    g_async_queue_unlock(arrivals);
}

static void note_message(G_GNUC_UNUSED natsConnection *connection,
                         G_GNUC_UNUSED natsSubscription *subscription, natsMsg *message,
                         void *arrivals)
{
    g_async_queue_push(arrivals, message);
}

static void note_end(void *arrivals)
{
    g_async_queue_push(arrivals, &END);
}

static bool succeeded(const struct reader *reader, natsStatus status, GError **error)
{
    return connection_succeeded(reader->stream->connection, status, "follow the stream", error);
}

/* A full batch that brought nothing has met a message larger than itself. */
static void resize_window(struct reader *reader)
{
    int64_t took_us = g_get_monotonic_time() - reader->asked_at;
    if (reader->expected == BATCH_MESSAGES || took_us < SLOW_BATCH_US / 2)
        reader->window_bytes *= 2;
    else if (took_us > SLOW_BATCH_US)
        reader->window_bytes /= 2;
    reader->window_bytes =
        CLAMP(reader->window_bytes, MIN_WINDOW_BYTES,
              natsConnection_GetMaxPayload(reader->stream->connection) + MIN_WINDOW_BYTES);
}

static bool ask_for_more(struct reader *reader, GError **error)
{
    natsConnection *connection = reader->stream->connection;
    g_autofree char *subject = g_strjoin(".", reader->stream->api, "CONSUMER.MSG.NEXT",
                                         reader->stream->name, reader->consumer, NULL);
    g_autofree char *request =
        g_strdup_printf("{\"batch\":%d,\"max_bytes\":%" PRId64 ",\"expires\":%" PRId64 "}",
                        BATCH_MESSAGES, reader->window_bytes, REQUEST_LIFE_NS);
    reader->expected = BATCH_MESSAGES;
    reader->asked_at = g_get_monotonic_time();
    return succeeded(
        reader, natsConnection_PublishRequestString(connection, subject, reader->inbox, request),
        error);
}

static natsStatus subscribe(struct reader *reader)
{
    natsSubscription *subscription = NULL;
    natsStatus status = natsInbox_Create(&reader->inbox);
    if (status == NATS_OK)
        status = natsConnection_Subscribe(&subscription, reader->stream->connection, reader->inbox,
                                          note_message, reader->arrivals);
    if (status == NATS_OK)
        status = natsSubscription_SetOnCompleteCB(subscription, note_end, reader->arrivals);
    if (status == NATS_OK)
        reader->subscription = subscription;
    else
        natsSubscription_Destroy(subscription);
    return status;
}

bool reader_open(struct reader *reader, struct jetstream *stream, GAsyncQueue *arrivals,
                 uint64_t after, GError **error)
{
    *reader = (struct reader){stream, arrivals, .window_bytes = MIN_WINDOW_BYTES,
                              .next_check = g_get_monotonic_time() + CHECK_INTERVAL_US};
    g_autofree char *records = g_strconcat(stream->subject, ".record.>", NULL);
    jsConsumerConfig config;
    jsConsumerConfig_Init(&config);
    config.DeliverPolicy = js_DeliverByStartSequence;
    config.OptStartSeq = after + 1;
    config.AckPolicy = js_AckNone;
    config.FilterSubject = records;
    config.InactiveThreshold = CONSUMER_IDLE_NS;
    /* So it does not outlive a restart, after which the stream must be looked at again. */
    config.MemoryStorage = true;
    config.Replicas = 1;
    g_autoptr(jsConsumerInfo) info = NULL;
    jsOptions options = {.Prefix = stream->api, .Wait = BRIEF_WAIT_MS};
    if (!succeeded(reader,
                   js_AddConsumer(&info, stream->context, stream->name, &config, &options, NULL),
                   error))
        return false;
    reader->consumer = g_strdup(info->Name);
    reader->unread = info->NumPending;
    reader->opened_ns = info->Created;
    return succeeded(reader, subscribe(reader), error) && ask_for_more(reader, error);
}

void reader_close(struct reader *reader)
{
    if (reader->subscription) {
        natsConnection_Close(reader->stream->connection);
        for (void *arrival; (arrival = g_async_queue_pop(reader->arrivals)) != &END;)
            if (arrival != &WAKE_UP)
                natsMsg_Destroy(arrival);
        natsSubscription_Destroy(reader->subscription);
    }
    natsInbox_Destroy(reader->inbox);
    g_free(reader->consumer);
}

static bool report_loss(GError **error)
{
    return FAIL(error, UNSPECIFIED, "records were lost on their way from the broker");
}

/* A message without a subject to reply to is the server's word that the request has ended. */
static bool accept_message(struct reader *reader, natsMsg *arrival, GArray *deliveries,
                           GError **error)
{
    g_autoptr(natsMsg) message = arrival;
    if (!natsMsg_GetReply(message)) {
        const char *status = "";
        natsMsgHeader_Get(message, "Status", &status);
        if (g_str_has_prefix(status, "409"))
            resize_window(reader);
        reader->expected = 0;
        return g_str_has_prefix(status, "40") ||
               FAIL(error, UNSPECIFIED, "the broker has stopped delivering");
    }
    g_autoptr(jsMsgMetaData) facts = NULL;
    if (!succeeded(reader, natsMsg_GetMetaData(&facts, message), error))
        return false;
    if (facts->Sequence.Consumer != ++reader->received)
        return report_loss(error);
    reader->expected -= reader->expected > 0;
    reader->unread = facts->NumPending;
    struct delivery delivery = {
        g_steal_pointer(&message),
        {reader->stream->anchor_ns, facts->Sequence.Stream, facts->Timestamp}};
    g_array_append_val(deliveries, delivery);
    return true;
}

/* Behind a leaf node, the connection outlasts whatever happens to the broker and the way there. */
static bool check(struct reader *reader, bool idle, GError **error)
{
    struct jetstream *stream = reader->stream;
    g_autoptr(jsConsumerInfo) info = NULL;
    jsOptions options = {.Prefix = stream->api, .Wait = BRIEF_WAIT_MS};
    if (!jetstream_check_anchor(stream, error) ||
        (idle && !succeeded(reader,
                            js_GetConsumerInfo(&info, stream->context, stream->name,
                                               reader->consumer, &options, NULL),
                            error)))
        return false;
    reader->next_check = g_get_monotonic_time() + CHECK_INTERVAL_US;
    if (!idle)
        return true;
    /* What is on its way has until the next check. */
    if (reader->received < reader->delivered_at_check)
        return report_loss(error);
    reader->delivered_at_check = info->Delivered.Consumer;
    if (reader->received < reader->delivered_at_check)
        return true;
    reader->unread = info->NumWaiting ? 0 : info->NumPending;
    reader->expected = info->NumWaiting ? reader->expected : 0;
    return true;
}

int64_t reader_age_us(const struct reader *reader, const struct delivery *delivery)
{
    return (reader->opened_ns - delivery->bookmark.time_ns) / 1000;
}

bool reader_read(struct reader *reader, int64_t deadline, GArray *deliveries, GError **error)
{
    int64_t wait_us = MIN(deadline, reader->next_check) - g_get_monotonic_time();
    for (void *arrival = g_async_queue_timeout_pop(reader->arrivals, (guint64)MAX(wait_us, 0));
         arrival; arrival = g_async_queue_try_pop(reader->arrivals)) {
        if (arrival == &END) {
            g_async_queue_push(reader->arrivals, &END);
            return succeeded(reader, NATS_CONNECTION_CLOSED, error);
        }
        if (arrival != &WAKE_UP && !accept_message(reader, arrival, deliveries, error))
            return false;
    }
    if (g_get_monotonic_time() >= reader->next_check) {
        bool idle = reader->received == reader->received_at_check;
        reader->received_at_check = reader->received;
        if (!check(reader, idle, error))
            return false;
    }
    /* The next batch travels while this one is taken in. */
    return reader->expected > 0 || ask_for_more(reader, error);
}
