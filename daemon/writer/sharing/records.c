#include "daemon/writer/sharing/records.h"

#include "daemon/writer/documents.h"
#include "daemon/writer/episodes/episodes.h"
#include "daemon/writer/episodes/removal.h"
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

enum source {
    STORED_CLAIM,
    WAITING_CLAIM,
    MARK,
};

#define IN_SPAN " WHERE origin = ?1 AND position BETWEEN ?2 AND ?3 "

static ProtobufCMessage *read_change(struct writer *writer, Rows *rows, struct pool *pool,
                                     Enad__Sharing__Changes *changes)
{
    struct sql *sql = &writer->sql;
    enum source source = sqlite3_column_int(rows, 1);
    if (source == MARK) {
        Mark *mark = column_message(sql, rows, 2, &enad__sharing__mark__descriptor, pool);
        return (ProtobufCMessage *)(changes->marks[changes->n_marks++] = mark);
    }
    Claim *claim =
        source == WAITING_CLAIM
            ? column_message(sql, rows, 2, &enad__sharing__claim__descriptor, pool)
            : shared_imprints_read(writer, sql_unsigned(rows, 2), sql_unsigned(rows, 3), pool);
    if (claim)
        claim->position = sql_unsigned(rows, 0);
    return (ProtobufCMessage *)(changes->claims[changes->n_claims++] = claim);
}

/* Shortens the span to what fits. Returns the bytes. */
static size_t read_memory(struct writer *writer, struct span *span, struct pool *pool,
                          Enad__Sharing__Changes *changes)
{
    size_t most = span->last - span->first + 1;
    changes->claims = POOL_ARRAY(pool, Claim *, most);
    changes->marks = POOL_ARRAY(pool, Mark *, most);
    g_autoptr(Rows) rows =
        SQL_QUERY(&writer->sql,
                  "SELECT position, 0, sequence, digest FROM claims" IN_SPAN
                  "UNION ALL SELECT position, 1, claim, checksum FROM waiting_claims" IN_SPAN
                  "UNION ALL SELECT position, 2, mark, checksum FROM marks" IN_SPAN
                  "ORDER BY position LIMIT ?4",
                  SQL_INT(span->origin), SQL_INT(span->first), SQL_INT(span->last), SQL_INT(most));
    size_t bytes = 0;
    while (bytes < FULL_RECORD_BYTES && sql_next(&writer->sql, rows)) {
        const ProtobufCMessage *change = read_change(writer, rows, pool, changes);
        bytes += change ? protobuf_c_message_get_packed_size(change) : 0;
        if (bytes >= FULL_RECORD_BYTES)
            span->last = sql_unsigned(rows, 0);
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

/* Marks go first: they may forget an episode of the same batch, or bring its arena. Returns whether
 * any episode is forgotten. */
static bool take_marks(struct writer *writer, const GArray *records, GArray *marked)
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
    bool forgot = episode_marks_follow(writer, on_episodes, marked);
    site_marks_follow(writer, on_site, marked);
    return forgot;
}

static bool take_memory(struct writer *writer, const GArray *records, GError **error)
{
    writer_begin(writer);
    g_autoptr(GArray) marked = sequences_new();
    bool forgot = take_marks(writer, records, marked);
    FOR_EACH_ELEMENT (struct record, record, records) {
        if (!record->changes)
            continue;
        for (size_t i = 0; i < record->changes->n_claims && !writer->sql.failure; i++) {
            const Claim *claim = record->changes->claims[i];
            if (!is_held(writer->ledger, record->span.origin, claim->position))
                shared_imprints_take(writer, record->span.origin, claim, marked);
        }
        ledger_hold(writer->ledger, record->span);
    }
    episode_marks_retag(writer, marked);
    if (!writer_commit(writer, error))
        return false;
    if (forgot)
        removal_give_space_back(writer);
    return true;
}

static bool take_closures(struct writer *writer, const GArray *records)
{
    writer->needs_no_disk = true;
    FOR_EACH_ELEMENT (struct record, record, records) {
        if (record->changes) {
            leases_take(writer, record->changes);
            ledger_hold(writer->ledger, record->span);
        }
    }
    return true;
}

bool records_take(struct writer *writer, struct stream *stream, const GArray *records,
                  struct bookmark bookmark, GError **error)
{
    struct ledger *ledger = writer->ledger;
    ledger->source = stream;
    bool taken = stream->lane == LANE_MEMORY ? take_memory(writer, records, error)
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
