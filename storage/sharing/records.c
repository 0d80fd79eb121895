#include "storage/sharing/records.h"

#include "storage/documents.h"
#include "storage/episodes.h"
#include "storage/removal.h"
#include "storage/sharing/claims.h"
#include "storage/sharing/episode_marks.h"
#include "storage/sharing/leases.h"
#include "storage/sharing/site_marks.h"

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

static ProtobufCMessage *read_change(struct database *database, Rows *rows, struct pool *pool,
                                     Enad__Sharing__Changes *changes)
{
    struct sql *sql = &database->sql;
    enum source source = sqlite3_column_int(rows, 1);
    if (source == MARK) {
        Mark *mark = column_message(sql, rows, 2, &enad__sharing__mark__descriptor, pool);
        return (ProtobufCMessage *)(changes->marks[changes->n_marks++] = mark);
    }
    Claim *claim = source == WAITING_CLAIM
                       ? column_message(sql, rows, 2, &enad__sharing__claim__descriptor, pool)
                       : claims_read(database, sql_unsigned(rows, 2), sql_unsigned(rows, 3), pool);
    if (claim)
        claim->position = sql_unsigned(rows, 0);
    return (ProtobufCMessage *)(changes->claims[changes->n_claims++] = claim);
}

/* Shortens the span to what fits. Returns the bytes. */
static size_t read_memory(struct database *database, struct span *span, struct pool *pool,
                          Enad__Sharing__Changes *changes)
{
    size_t most = span->last - span->first + 1;
    changes->claims = POOL_ARRAY(pool, Claim *, most);
    changes->marks = POOL_ARRAY(pool, Mark *, most);
    g_autoptr(Rows) rows =
        SQL_QUERY(&database->sql,
                  "SELECT position, 0, sequence, digest FROM claims" IN_SPAN
                  "UNION ALL SELECT position, 1, claim, checksum FROM waiting_claims" IN_SPAN
                  "UNION ALL SELECT position, 2, mark, checksum FROM marks" IN_SPAN
                  "ORDER BY position LIMIT ?4",
                  SQL_INT(span->origin), SQL_INT(span->first), SQL_INT(span->last), SQL_INT(most));
    size_t bytes = 0;
    while (bytes < FULL_RECORD_BYTES && sql_next(&database->sql, rows)) {
        const ProtobufCMessage *change = read_change(database, rows, pool, changes);
        bytes += change ? protobuf_c_message_get_packed_size(change) : 0;
        if (bytes >= FULL_RECORD_BYTES)
            span->last = sql_unsigned(rows, 0);
    }
    return bytes;
}

void records_read(struct database *database, struct span span, int64_t *room, struct pool *pool,
                  GArray *records)
{
    while (span.first <= span.last && *room > 0 && !database->sql.failure) {
        struct record record = {span, pool_message(pool, &enad__sharing__changes__descriptor),
                                NULL};
        record.span.last = MIN(span.last, page_of((struct change){0, span.first}).last);
        if (origin_lane(span.origin) == LANE_MEMORY) {
            *room -= (int64_t)read_memory(database, &record.span, pool, record.changes);
        } else {
            leases_read(database, record.span, pool, record.changes);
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
static bool take_marks(struct database *database, const GArray *records, GArray *marked)
{
    g_autoptr(GPtrArray) on_episodes = g_ptr_array_new();
    g_autoptr(GPtrArray) on_site = g_ptr_array_new();
    FOR_EACH_ELEMENT (struct record, record, records) {
        for (size_t i = 0; record->changes && i < record->changes->n_marks; i++) {
            Mark *mark = record->changes->marks[i];
            if (!is_held(database->ledger, record->span.origin, mark->position) &&
                marks_merge(database, record->span.origin, mark))
                g_ptr_array_add(mark->digest ? on_episodes : on_site, mark);
        }
    }
    bool forgot = episode_marks_follow(database, on_episodes, marked);
    site_marks_follow(database, on_site, marked);
    return forgot;
}

static bool take_memory(struct database *database, const GArray *records, GError **error)
{
    database_begin(database);
    g_autoptr(GArray) marked = sequences_new();
    bool forgot = take_marks(database, records, marked);
    FOR_EACH_ELEMENT (struct record, record, records) {
        if (!record->changes)
            continue;
        for (size_t i = 0; i < record->changes->n_claims && !database->sql.failure; i++) {
            const Claim *claim = record->changes->claims[i];
            if (!is_held(database->ledger, record->span.origin, claim->position))
                claims_take(database, record->span.origin, claim, marked);
        }
        ledger_hold(database->ledger, record->span);
    }
    episode_marks_retag(database, marked);
    if (!database_commit(database, error))
        return false;
    if (forgot)
        removal_give_space_back(database);
    return true;
}

static bool take_closures(struct database *database, const GArray *records)
{
    database->needs_no_disk = true;
    FOR_EACH_ELEMENT (struct record, record, records) {
        if (record->changes) {
            leases_take(database, record->changes);
            ledger_hold(database->ledger, record->span);
        }
    }
    return true;
}

bool records_take(struct database *database, struct stream *stream, const GArray *records,
                  struct bookmark bookmark, GError **error)
{
    struct ledger *ledger = database->ledger;
    ledger->source = stream;
    bool taken = stream->lane == LANE_MEMORY ? take_memory(database, records, error)
                                             : take_closures(database, records);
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
