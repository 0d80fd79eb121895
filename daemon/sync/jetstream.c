#include "daemon/sync/jetstream.h"

#include <inttypes.h>

#include "daemon/sync/reserve.h"
#include "daemon/writer/sharing/record_checks.h"
#include "proto/contract.h"

enum {
    /* It bounds how long a closure can wait behind the other lane on a shared uplink. */
    MAX_PART_BYTES = 64 << 10,
    CLUSTER_REPLICAS = 3,
};

static const struct {
    const char *name;
    int64_t patience_ms;
} LANES[LANE_COUNT] = {
    [LANE_MEMORY] = {"memory", 60 * 1000},
    [LANE_CLOSURES] = {"closures", BRIEF_WAIT_MS},
};

G_DEFINE_AUTOPTR_CLEANUP_FUNC(jsAccountInfo, jsAccountInfo_Destroy)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(jsStreamInfo, jsStreamInfo_Destroy)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(jsPubAck, jsPubAck_Destroy)

static bool succeeded(const struct jetstream *stream, natsStatus status, const char *attempt,
                      GError **error)
{
    return connection_succeeded(stream->connection, status, attempt, error);
}

/* With the domain in the subjects, a leaf node and its hub do not both store each message. */
static bool choose_names(struct jetstream *stream, GError **error)
{
    g_autoptr(jsAccountInfo) account = NULL;
    if (!succeeded(stream, js_GetAccountInfo(&account, stream->context, &stream->options, NULL),
                   "reach JetStream", error))
        return false;
    const char *domain = account->Domain && *account->Domain ? account->Domain : "default";
    stream->name = g_strjoin("_", "enad", stream->site, domain, LANES[stream->lane].name, NULL);
    stream->subject = g_strjoin(".", "enad", stream->site, domain, LANES[stream->lane].name, NULL);
    const char *memory = LANES[LANE_MEMORY].name;
    stream->memory_name = g_strjoin("_", "enad", stream->site, domain, memory, NULL);
    stream->reserve_subject = g_strjoin(".", "enad", stream->site, domain, memory, "reserve", NULL);
    return true;
}

static bool drops_messages(const jsStreamConfig *config)
{
    return config->Retention != js_LimitsPolicy || config->MaxAge > 0 ||
           config->MaxMsgsPerSubject > 0 ||
           (config->Discard == js_DiscardOld && (config->MaxMsgs > 0 || config->MaxBytes > 0));
}

/* With a single replica, the loss of one server of a cluster would cut all gateways off. */
static natsStatus create_stream(struct jetstream *stream, jsStreamInfo **info)
{
    g_autofree char *subjects = g_strconcat(stream->subject, ".>", NULL);
    jsStreamConfig config;
    jsStreamConfig_Init(&config);
    config.Name = stream->name;
    config.Subjects = (const char **)&subjects;
    config.SubjectsLen = 1;
    config.Discard = js_DiscardNew;
    config.AllowDirect = true;
    config.Replicas = CLUSTER_REPLICAS;
    jsErrCode refusal = 0;
    natsStatus status = js_AddStream(info, stream->context, &config, &stream->options, &refusal);
    if (!refusal || refusal == JSClusterNotAvailErr)
        return status;
    config.Replicas = 1;
    status = js_AddStream(info, stream->context, &config, &stream->options, NULL);
    if (status == NATS_OK && refusal != JSStreamReplicasNotSupportedErr)
        g_warning("replication: the cluster refused %d replicas of %s, so it has one",
                  CLUSTER_REPLICAS, stream->name);
    return status;
}

static bool find_stream(struct jetstream *stream, GError **error)
{
    g_autoptr(jsStreamInfo) info = NULL;
    natsStatus status =
        js_GetStreamInfo(&info, stream->context, stream->name, &stream->options, NULL);
    if (status == NATS_NOT_FOUND)
        status = create_stream(stream, &info);
    if (!succeeded(stream, status, "open the stream", error))
        return false;
    stream->last_sequence = info->State.LastSeq;
    if (!info->Config->AllowDirect || info->Config->DenyDelete)
        return FAIL(error, UNSPECIFIED, "the stream %s must allow direct access and deleting",
                    stream->name);
    return !drops_messages(info->Config) ||
           FAIL(error, UNSPECIFIED,
                "the stream %s has limits that would drop old records: lift them", stream->name);
}

/* Both leave `*message` NULL if there is none. */
static bool get_last(struct jetstream *stream, const char *subject, natsMsg **message,
                     GError **error)
{
    natsStatus status =
        js_GetLastMsg(message, stream->context, stream->name, subject, &stream->options, NULL);
    return status == NATS_NOT_FOUND || succeeded(stream, status, "read the stream", error);
}

static bool get(struct jetstream *stream, uint64_t sequence, natsMsg **message, GError **error)
{
    natsStatus status =
        sequence ? js_GetMsg(message, stream->context, stream->name, sequence, NULL, NULL)
                 : NATS_NOT_FOUND;
    return status == NATS_NOT_FOUND || succeeded(stream, status, "read the stream", error);
}

/* 0 if there is none. */
static bool read_anchor(struct jetstream *stream, int64_t *time_ns, GError **error)
{
    g_autofree char *subject = g_strconcat(stream->subject, ".anchor", NULL);
    g_autoptr(natsMsg) anchor = NULL;
    bool read = get_last(stream, subject, &anchor, error);
    *time_ns = anchor ? natsMsg_GetTime(anchor) : 0;
    return read;
}

static bool find_anchor(struct jetstream *stream, GError **error)
{
    if (!read_anchor(stream, &stream->anchor_ns, error))
        return false;
    if (stream->anchor_ns)
        return true;
    g_autofree char *subject = g_strconcat(stream->subject, ".anchor", NULL);
    jsPubOptions options = {.ExpectNoMessage = true, .MaxWait = BRIEF_WAIT_MS};
    jsErrCode code = 0;
    natsStatus status = js_Publish(NULL, stream->context, subject, "", 0, &options, &code);
    if (reserve_is_wanted(code))
        reserve_give_up(stream, NULL);
    /* Another gateway may have been quicker. */
    return (code == JSStreamWrongLastSequenceErr || succeeded(stream, status, "publish", error)) &&
           read_anchor(stream, &stream->anchor_ns, error);
}

/* Leaves `*message` NULL if there is none from that sequence number on. */
static bool get_next(struct jetstream *stream, const char *subject, uint64_t sequence,
                     natsMsg **message, GError **error)
{
    jsDirectGetMsgOptions query = {.Sequence = sequence, .NextBySubject = subject};
    natsStatus status =
        js_DirectGetMsg(message, stream->context, stream->name, &stream->options, &query);
    return status == NATS_NOT_FOUND || succeeded(stream, status, "search the stream", error);
}

/* The server's refusal means that the message is gone already. Only episodes are worth the cost of
 * overwriting. */
static bool delete_message(struct jetstream *stream, uint64_t sequence, GError **error)
{
    jsErrCode refusal = 0;
    natsStatus status = (stream->lane == LANE_MEMORY ? js_EraseMsg : js_DeleteMsg)(
        stream->context, stream->name, sequence, &stream->options, &refusal);
    return refusal == JSSequenceNotFoundErr || refusal == JSStreamMsgDeleteFailed ||
           succeeded(stream, status, "delete old records", error);
}

/* Where it is forbidden, each attempt at a rewrite would only add to the stream. No message has
 * the number 0. One past the end would make nats-server 2.9.10 reset a replicated stream. */
static bool try_deleting(struct jetstream *stream, GError **error)
{
    g_autoptr(natsMsg) none = NULL;
    return get_next(stream, stream->subject, INT64_MAX, &none, error) &&
           delete_message(stream, 0, error);
}

bool jetstream_open(struct jetstream *stream, const struct sync_settings *settings,
                    const char *site, const char *domain, enum lane lane, GError **error)
{
    g_autofree char *name = g_strdup_printf("enad %s on %s", LANES[lane].name, g_get_host_name());
    *stream = (struct jetstream){
        .connection = connection_open(settings, name, LANES[lane].patience_ms, error),
        .site = site,
        .lane = lane,
        .api = *domain ? g_strdup_printf("$JS.%s.API", domain) : g_strdup("$JS.API"),
    };
    jsOptions options = {.Prefix = stream->api, .Wait = LANES[lane].patience_ms};
    stream->options = (jsOptions){.Prefix = stream->api, .Wait = BRIEF_WAIT_MS};
    bool opened =
        stream->connection &&
        succeeded(stream, natsConnection_JetStream(&stream->context, stream->connection, &options),
                  "reach JetStream", error) &&
        choose_names(stream, error) && find_stream(stream, error) && find_anchor(stream, error) &&
        try_deleting(stream, error);
    stream->options = options;
    return opened;
}

void jetstream_close(struct jetstream *stream)
{
    jsCtx_Destroy(stream->context);
    natsConnection_Destroy(stream->connection);
    g_free(stream->name);
    g_free(stream->subject);
    g_free(stream->memory_name);
    g_free(stream->reserve_subject);
    g_free(stream->api);
}

bool jetstream_check_anchor(struct jetstream *stream, GError **error)
{
    int64_t time_ns;
    return read_anchor(stream, &time_ns, error) &&
           (time_ns == stream->anchor_ns ||
            FAIL(error, UNSPECIFIED, "the stream has been emptied"));
}

bool jetstream_find_bookmark(struct jetstream *stream, struct bookmark bookmark,
                             enum continuity *continuity, GError **error)
{
    *continuity = BROKEN;
    if (bookmark.anchor_ns != stream->anchor_ns || bookmark.sequence > stream->last_sequence)
        return true;
    g_autoptr(natsMsg) message = NULL;
    if (!get(stream, bookmark.sequence, &message, error))
        return false;
    if (bookmark.sequence == 0 || (message && natsMsg_GetTime(message) == bookmark.time_ns))
        *continuity = CONTINUES;
    else if (!message)
        *continuity = UNCERTAIN;
    return true;
}

static char *page_subject(const struct jetstream *stream, const char *kind, struct span span)
{
    return g_strdup_printf("%s.%s.%" PRIx64 ".%" PRIu64, stream->subject, kind, span.origin,
                           span.first / PAGE_CHANGES);
}

static jsPubAck *publish(struct jetstream *stream, const char *kind, struct span span,
                         ProtobufCBinaryData bytes, const char *id, GError **error)
{
    g_autofree char *subject = page_subject(stream, kind, span);
    jsPubOptions options = {.MsgId = id};
    jsPubAck *ack = NULL;
    stream->bytes_sent += bytes.len;
    jsErrCode refusal = 0;
    natsStatus status =
        js_Publish(&ack, stream->context, subject, bytes.data, (int)bytes.len, &options, &refusal);
    if (reserve_is_wanted(refusal) && reserve_give_up(stream, NULL) &&
        stream->lane == LANE_CLOSURES)
        status =
            js_Publish(&ack, stream->context, subject, bytes.data, (int)bytes.len, &options, NULL);
    succeeded(stream, status, "publish", error);
    return ack;
}

/* Moves the changes of a large record into messages of their own. */
static bool publish_parts(struct jetstream *stream, struct span span, Enad__Sharing__Record *record,
                          struct pool *pool, GError **error)
{
    size_t most =
        CLAMP((size_t)natsConnection_GetMaxPayload(stream->connection) / 2, 1, MAX_PART_BYTES);
    ProtobufCBinaryData whole = record->changes;
    if (whole.len <= most)
        return true;
    record->changes = (ProtobufCBinaryData){0};
    record->parts = POOL_ARRAY(pool, uint64_t, whole.len / most + 1);
    for (size_t done = 0; done < whole.len; done += most) {
        ProtobufCBinaryData part = {MIN(most, whole.len - done), whole.data + done};
        g_autoptr(jsPubAck) ack = publish(stream, "part", span, part, NULL, error);
        if (!ack)
            return false;
        record->parts[record->n_parts++] = ack->Sequence;
    }
    return true;
}

bool jetstream_publish(struct jetstream *stream, struct span span,
                       const Enad__Sharing__Changes *changes, bool *repeated, GError **error)
{
    struct pool scratch = {0};
    Enad__Sharing__Record record = ENAD__SHARING__RECORD__INIT;
    record.format = RECORD_FORMAT;
    record.site = (char *)stream->site;
    record.origin = span.origin;
    record.first = span.first;
    record.last = span.last;
    record.changes = pool_pack(&scratch, &changes->base);
    const char *id = pool_printf(&scratch, "%" PRIx64 ".%" PRIx64 ".%" PRIu64 ".%" PRIu64,
                                 (uint64_t)stream->anchor_ns, span.origin, span.first, span.last);
    g_autoptr(jsPubAck) ack = NULL;
    if (publish_parts(stream, span, &record, &scratch, error))
        ack = publish(stream, "record", span, pool_pack(&scratch, &record.base),
                      repeated ? id : NULL, error);
    if (ack && repeated)
        *repeated |= ack->Duplicate;
    pool_clear(&scratch);
    return ack;
}

bool jetstream_fetch_parts(struct jetstream *stream, Enad__Sharing__Record *record,
                           struct pool *pool, GError **refusal, GError **error)
{
    g_autoptr(GArray) bytes = g_array_new(false, false, 1);
    for (size_t i = 0; i < record->n_parts; i++) {
        g_autoptr(natsMsg) part = NULL;
        if (!get(stream, record->parts[i], &part, error))
            return false;
        if (!part) {
            (void)FAIL(refusal, NOT_FOUND, "a part of it is missing");
            return true;
        }
        g_array_append_vals(bytes, natsMsg_GetData(part), (guint)natsMsg_GetDataLength(part));
        stream->bytes_fetched += (uint64_t)natsMsg_GetDataLength(part);
        if (!check_count("bytes in its parts", bytes->len, MAX_CHANGES_BYTES, refusal))
            return true;
    }
    if (record->n_parts)
        record->changes = (ProtobufCBinaryData){bytes->len, pool_copy_array(pool, bytes)};
    return true;
}

bool jetstream_find_page(struct jetstream *stream, struct span page, uint64_t *sequence,
                         GError **error)
{
    g_autofree char *subject = page_subject(stream, "record", page);
    g_autoptr(natsMsg) last = NULL;
    bool read = get_last(stream, subject, &last, error);
    *sequence = last ? natsMsg_GetSequence(last) : 0;
    return read;
}

/* A purge by subject would be quicker, but with nats-server 2.9.10 it makes every reader skip what
 * lies before that subject's next message. */
bool jetstream_clear_some(struct jetstream *stream, struct clearing *clearing, GError **error)
{
    g_autofree char *subject = page_subject(stream, "*", clearing->page);
    g_autoptr(natsMsg) message = NULL;
    if (!get_next(stream, subject, clearing->next, &message, error))
        return false;
    uint64_t sequence = message ? natsMsg_GetSequence(message) : clearing->last + 1;
    clearing->next = sequence + 1;
    return sequence > clearing->last || delete_message(stream, sequence, error);
}
