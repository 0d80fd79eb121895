#include "daemon/writer/sharing/records.h"

#include "daemon/writer/episodes/episodes.h"
#include "daemon/writer/sharing/episode_marks.h"
#include "daemon/writer/sharing/leases.h"
#include "daemon/writer/sharing/shared_imprints.h"
#include "daemon/writer/sharing/site_marks.h"

enum {
    /* A record takes no further changes once it is this large. */
    FULL_RECORD_BYTES = 48 << 10,
    /* What even an empty one counts for. */
    RECORD_COST_BYTES = 4 << 10,
};

/* Shortens the span to what fits. Returns the bytes. */
static size_t read_memory(struct writer *writer, struct span *span, struct pool *pool,
                          Enad__Sharing__Changes *changes)
{
    size_t most = span->last - span->first + 1;
    changes->imprints = POOL_ARRAY(pool, SharedImprint *, most);
    changes->marks = POOL_ARRAY(pool, Mark *, most);
    g_autoptr(Rows) rows = change_table_rows(&writer->sql, *span);
    ProtobufCAllocator *allocator = pool_allocator(pool);
    size_t bytes = 0;
    struct change_record change;
    while (bytes < FULL_RECORD_BYTES && change_table_next(&writer->sql, rows, allocator, &change)) {
        SharedImprint *imprint =
            change.sequence ? shared_imprints_read(writer, change.sequence, change.digest, pool)
                            : change.waiting;
        if (imprint) {
            imprint->position = change.position;
            changes->imprints[changes->n_imprints++] = imprint;
            bytes += enad__sharing__shared_imprint__get_packed_size(imprint);
        } else if (change.mark) {
            changes->marks[changes->n_marks++] = change.mark;
            bytes += enad__sharing__mark__get_packed_size(change.mark);
        }
        if (bytes >= FULL_RECORD_BYTES)
            span->last = change.position;
    }
    return bytes;
}

void records_read(struct writer *writer, struct span span, int64_t *room, struct pool *pool,
                  GArray *records)
{
    while (span.first <= span.last && *room > 0 && !writer->sql.failure) {
        struct record record = {span, pool_message(pool, &enad__sharing__changes__descriptor),
                                NULL};
        record.span.last = MIN(span.last, page_of((struct change){0, span.first}).last);
        if (origin_lane(span.origin) == LANE_MEMORY) {
            *room -= (int64_t)read_memory(writer, &record.span, pool, record.changes);
        } else {
            leases_read(writer, record.span, pool, record.changes);
            *room -= (int64_t)enad__sharing__changes__get_packed_size(record.changes);
        }
        *room -= RECORD_COST_BYTES;
        g_array_append_val(records, record);
        span.first = record.span.last + 1;
    }
}

static bool is_held(const struct ledger *ledger, uint64_t origin, uint64_t position)
{
    return spans_overlap(&ledger->held, span_of((struct change){origin, position}));
}

/* Marks go first: they may forget an episode of the same batch, or bring its arena. */
static void take_marks(struct writer *writer, const GArray *records, GArray *marked)
{
    g_autoptr(GPtrArray) on_episodes = g_ptr_array_new();
    g_autoptr(GPtrArray) on_site = g_ptr_array_new();
    FOR_EACH_ELEMENT (struct record, record, records) {
        for (size_t i = 0; record->changes && i < record->changes->n_marks; i++) {
            Mark *mark = record->changes->marks[i];
            if (!is_held(writer->ledger, record->span.origin, mark->position) &&
                marks_merge(writer, record->span.origin, mark))
                g_ptr_array_add(mark->digest ? on_episodes : on_site, mark);
        }
    }
    episode_marks_follow(writer, on_episodes, marked);
    site_marks_follow(writer, on_site, marked);
}

static bool take_memory(struct writer *writer, const GArray *records, bool skims, GError **error)
{
    transaction_begin(writer);
    g_autoptr(GArray) marked = sequences_new();
    take_marks(writer, records, marked);
    FOR_EACH_ELEMENT (struct record, record, records) {
        if (!record->changes || (skims && record->changes->n_imprints))
            continue;
        for (size_t i = 0; i < record->changes->n_imprints && !writer->sql.failure; i++) {
            const SharedImprint *imprint = record->changes->imprints[i];
            if (!is_held(writer->ledger, record->span.origin, imprint->position))
                shared_imprints_take(writer, record->span.origin, imprint, marked);
        }
        ledger_hold(writer->ledger, record->span);
    }
    episode_marks_retag_all(writer, marked);
    return transaction_commit(writer, error);
}

static bool take_closures(struct writer *writer, const GArray *records)
{
    writer->transaction.needs_no_disk = true;
    FOR_EACH_ELEMENT (struct record, record, records) {
        if (record->changes) {
            leases_take(writer, record->changes);
            ledger_hold(writer->ledger, record->span);
        }
    }
    return true;
}

bool records_skim(struct writer *writer, struct stream *stream, const GArray *records,
                  GError **error)
{
    writer->ledger->source = stream;
    bool taken = take_memory(writer, records, true, error);
    writer->ledger->source = NULL;
    FOR_EACH_ELEMENT (struct record, record, records)
        if (taken && !record->refusal)
            spans_remove(&stream->owed, record->span);
    return taken;
}

bool records_take(struct writer *writer, struct stream *stream, const GArray *records,
                  struct bookmark bookmark, GError **error)
{
    struct ledger *ledger = writer->ledger;
    ledger->source = stream;
    bool taken = stream->lane == LANE_MEMORY ? take_memory(writer, records, false, error)
                                             : take_closures(writer, records);
    ledger->source = NULL;
    if (!taken || bookmark.sequence == stream->bookmark.sequence)
        return taken;
    FOR_EACH_ELEMENT (struct record, record, records) {
        if (record->refusal)
            ledger_refuse(ledger, record->refusal);
        else
            spans_remove(&stream->owed, record->span);
    }
    stream->bookmark = bookmark;
    stream->bookmark_unsaved = true;
    return true;
}
