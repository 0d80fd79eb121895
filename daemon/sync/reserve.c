#include "daemon/sync/reserve.h"

enum {
    /* Together, room for four pages of closures. */
    FILLERS = 8,
    FILLER_BYTES = 32 << 10,
    SEAL = FILLERS,
    CHECK_INTERVAL_US = 2 * G_USEC_PER_SEC,
    /* Sooner only if the account's streams have shrunk. */
    ATTEMPT_INTERVAL_US = 60 * G_USEC_PER_SEC,
};

bool reserve_is_wanted(jsErrCode refusal)
{
    return refusal == JSInsufficientResourcesErr || refusal == JSAccountResourcesExceededErr ||
           refusal == JSStreamStoreFailedErr;
}

static char *subject_of(const struct jetstream *stream, int part)
{
    return part == SEAL ? g_strconcat(stream->reserve_subject, ".seal", NULL)
                        : g_strdup_printf("%s.%d", stream->reserve_subject, part);
}

/* The sequence number is 0 if it is missing. */
static bool find(struct jetstream *stream, int part, uint64_t *sequence, GError **error)
{
    g_autofree char *subject = subject_of(stream, part);
    g_autoptr(natsMsg) message = NULL;
    natsStatus status = js_GetLastMsg(&message, stream->context, stream->memory_name, subject,
                                      &stream->options, NULL);
    *sequence = message ? natsMsg_GetSequence(message) : 0;
    return status == NATS_NOT_FOUND ||
           connection_succeeded(stream->connection, status, "read the stream", error);
}

bool reserve_give_up(struct jetstream *stream, GError **error)
{
    for (int part = SEAL; part >= 0; part--) {
        uint64_t sequence;
        if (!find(stream, part, &sequence, error))
            return false;
        /* Another gateway may be quicker. */
        if (sequence)
            js_DeleteMsg(stream->context, stream->memory_name, sequence, &stream->options, NULL);
    }
    return true;
}

static bool put_back(struct reserve *reserve, struct jetstream *stream, GError **error)
{
    static const char FILLER[FILLER_BYTES];
    int bytes = (int)MIN(FILLER_BYTES, natsConnection_GetMaxPayload(stream->connection) / 2);
    for (int part = 0; part <= SEAL; part++) {
        g_autofree char *subject = subject_of(stream, part);
        jsPubOptions options = {.ExpectNoMessage = true};
        jsErrCode refusal = 0;
        natsStatus status = js_Publish(NULL, stream->context, subject, FILLER,
                                       part == SEAL ? 0 : bytes, &options, &refusal);
        reserve->store_is_full = reserve_is_wanted(refusal);
        if (reserve->store_is_full)
            return reserve_give_up(stream, error);
        if (refusal != JSStreamWrongLastSequenceErr &&
            !connection_succeeded(stream->connection, status, "publish", error))
            return false;
    }
    return true;
}

static bool measure(struct jetstream *stream, uint64_t *bytes, GError **error)
{
    jsAccountInfo *account = NULL;
    natsStatus status = js_GetAccountInfo(&account, stream->context, &stream->options, NULL);
    *bytes = account ? account->Store : 0;
    jsAccountInfo_Destroy(account);
    return connection_succeeded(stream->connection, status, "reach JetStream", error);
}

bool reserve_check(struct reserve *reserve, struct jetstream *stream, GError **error)
{
    int64_t now = g_get_monotonic_time();
    reserve->next_check = now + CHECK_INTERVAL_US;
    uint64_t seal;
    if (!find(stream, SEAL, &seal, error))
        return false;
    if (seal) {
        reserve->store_is_full = false;
        return true;
    }
    uint64_t bytes = 0;
    if (reserve->store_is_full && !measure(stream, &bytes, error))
        return false;
    if (reserve->store_is_full && bytes >= reserve->stored_bytes && now < reserve->next_attempt)
        return true;
    reserve->next_attempt = now + ATTEMPT_INTERVAL_US;
    return put_back(reserve, stream, error) &&
           (!reserve->store_is_full || measure(stream, &reserve->stored_bytes, error));
}
