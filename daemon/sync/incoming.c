#include "daemon/sync/incoming.h"

#include "daemon/writer/inhibitions/inhibitions.h"
#include "daemon/writer/sharing/record_checks.h"

/* The time on the broker counts only as far as the gateways' dates bear it out, so that one wrong
 * clock opens nothing. */
static void age_leases(const struct record *record, int64_t age_us)
{
    for (size_t i = 0; record->changes && i < record->changes->n_leases && age_us > 0; i++) {
        Enad__Sharing__Lease *lease = record->changes->leases[i];
        if (!lease->inhibition || !lease->ttl_us)
            continue;
        int64_t left_us =
            MAX(lease->ttl_us - age_us, lease->inhibition->expires_us - g_get_real_time());
        lease->ttl_us = left_us > 0 ? MIN(lease->ttl_us, left_us) : -1;
    }
}

bool incoming_decode(const struct reader *reader, const struct delivery *delivery,
                     const struct spans *sent, struct pool *pool, struct record *record,
                     GError **error)
{
    struct jetstream *stream = reader->stream;
    g_autoptr(GError) refusal = NULL;
    ProtobufCBinaryData bytes = {(size_t)natsMsg_GetDataLength(delivery->message),
                                 (uint8_t *)natsMsg_GetData(delivery->message)};
    Enad__Sharing__Record *envelope =
        record_checks_decode_envelope(bytes, stream->site, stream->lane, pool, &refusal);
    if (envelope) {
        record->span = (struct span){envelope->origin, envelope->first, envelope->last};
        if (!spans_find_gap(sent, record->span, NULL))
            return true;
        if (!jetstream_fetch_parts(stream, envelope, pool, &refusal, error))
            return false;
    }
    if (envelope && !refusal)
        record->changes =
            record_checks_decode_changes(envelope->changes, record->span, pool, &refusal);
    if (refusal)
        record->refusal =
            pool_printf(pool, "a record in %s is skipped: %s", stream->name, refusal->message);
    age_leases(record, reader_age_us(reader, delivery));
    return true;
}

void incoming_list_early(const struct record *record, struct store *store, GPtrArray *early)
{
    struct memory *memory = store_stored_memory(store);
    for (size_t i = 0; record->changes && i < record->changes->n_leases; i++) {
        const Enad__Sharing__Lease *lease = record->changes->leases[i];
        if (lease->inhibition && (lease->ttl_us >= 0 || lease->inhibition->renewed))
            inhibitions_add_early(&(struct inhibition){.record = lease->inhibition}, memory, early,
                                  NULL);
    }
    memory_unref(memory);
}
