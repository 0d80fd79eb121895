#include "daemon/writer/sharing/ledger.h"

#include <inttypes.h>

#include "daemon/base/global_id.h"
#include "daemon/writer/sharing/leases.h"

enum {
    /* Beyond so many, a refusal is logged only when their number has doubled. */
    REFUSALS_LOGGED = 16
};

static void free_stream(struct stream *stream)
{
    spans_clear(&stream->owed);
    spans_clear(&stream->stale);
    g_free(stream->domain);
    g_free(stream);
}

struct ledger *ledger_new(const char *site)
{
    struct ledger *ledger = g_new(struct ledger, 1);
    *ledger = (struct ledger){
        .site = g_strdup(site),
        .held = spans_new(),
        .leases = leases_new(),
        .uncommitted = spans_new(),
    };
    /* A fresh origin for each run is what makes a restored backup or a cloned disk harmless. */
    uint64_t origin = global_id_draw() / LANE_COUNT * LANE_COUNT;
    for (int lane = 0; lane < LANE_COUNT; lane++)
        ledger->last[lane].origin = origin + (uint64_t)lane;
    return ledger;
}

void ledger_free(struct ledger *ledger)
{
    spans_clear(&ledger->held);
    spans_clear(&ledger->uncommitted);
    for (struct stream *stream = ledger->streams, *next; stream; stream = next) {
        next = stream->next;
        free_stream(stream);
    }
    leases_free(ledger->leases);
    g_free(ledger->site);
    g_free(ledger);
}

static struct stream *add_stream(struct ledger *ledger, const char *domain, enum lane lane)
{
    struct stream *stream = g_new(struct stream, 1);
    *stream = (struct stream){
        .next = ledger->streams,
        .id = ledger->streams ? ledger->streams->id + 1 : 1,
        .domain = g_strdup(domain),
        .lane = lane,
        .owed = spans_new(),
        .stale = spans_new(),
    };
    return ledger->streams = stream;
}

void ledger_load(struct ledger *ledger, struct sql *sql)
{
    spans_load(&ledger->held, sql, (struct span_set){0, "held"});
    g_autoptr(Rows) rows = stream_table_rows(sql);
    for (struct stream_record record; stream_table_next(sql, rows, &record);) {
        struct stream *stream = add_stream(ledger, record.domain, record.lane);
        if (stream->id != record.id)
            sql_damaged(sql, "a stream is missing");
        stream->bookmark = record.bookmark;
        spans_load(&stream->owed, sql, (struct span_set){stream->id, "owed"});
        spans_load(&stream->stale, sql, (struct span_set){stream->id, "stale"});
    }
}

struct stream *ledger_stream(struct ledger *ledger, const char *domain, enum lane lane)
{
    for (struct stream *known = ledger->streams; known; known = known->next)
        if (known->lane == lane && g_str_equal(known->domain, domain))
            return known;
    struct stream *stream = add_stream(ledger, domain, lane);
    ledger_begin_again(ledger, stream, 0);
    return stream;
}

void ledger_begin_again(struct ledger *ledger, struct stream *stream, int64_t anchor_ns)
{
    stream->bookmark = (struct bookmark){.anchor_ns = anchor_ns};
    stream->bookmark_unsaved = true;
    for (uint32_t i = 0; i < ledger->held.runs->len; i++)
        if (origin_lane(spans_at(&ledger->held, i).origin) == stream->lane)
            spans_add(&stream->owed, spans_at(&ledger->held, i));
}

static bool passes_on(const struct ledger *ledger, const struct stream *stream, uint64_t origin)
{
    return stream != ledger->source && stream->lane == origin_lane(origin);
}

static void hold(struct ledger *ledger, struct span span, bool is_own)
{
    spans_add(&ledger->held, span);
    if (origin_lane(span.origin) == LANE_MEMORY)
        spans_add(&ledger->uncommitted, span);
    for (struct stream *stream = ledger->streams; stream; stream = stream->next) {
        if (is_own ? stream->lane == origin_lane(span.origin)
                   : passes_on(ledger, stream, span.origin)) {
            spans_add(&stream->owed, span);
            stream->has_news = true;
        }
    }
}

struct change ledger_next(struct ledger *ledger, enum lane lane)
{
    ledger->last[lane].position++;
    hold(ledger, span_of(ledger->last[lane]), true);
    return ledger->last[lane];
}

void ledger_hold(struct ledger *ledger, struct span span)
{
    for (struct span gap; spans_find_gap(&ledger->held, span, &gap);)
        hold(ledger, gap, false);
}

void ledger_note_stale_in(struct stream *stream, struct change change)
{
    spans_add(&stream->stale, page_of(change));
    if (span_has(stream->rewriting, change))
        stream->rewriting = (struct span){0};
}

void ledger_note_stale(struct ledger *ledger, struct change change)
{
    for (struct stream *stream = ledger->streams; stream; stream = stream->next)
        if (passes_on(ledger, stream, change.origin))
            ledger_note_stale_in(stream, change);
}

void ledger_note_all_stale(struct ledger *ledger, GArray *changes)
{
    FOR_EACH_ELEMENT (struct change, change, changes)
        ledger_note_stale(ledger, *change);
    g_array_unref(changes);
}

void ledger_refuse(struct ledger *ledger, const char *reason)
{
    uint64_t count = ++ledger->refused;
    if (count <= REFUSALS_LOGGED || (count & (count - 1)) == 0)
        g_warning("replication: refusal %" PRIu64 ": %s", count, reason);
}

bool ledger_holds_more(const struct ledger *ledger)
{
    return g_hash_table_size(ledger->held.unsaved) > 0;
}

bool ledger_is_unsaved(const struct ledger *ledger)
{
    bool unsaved = ledger_holds_more(ledger);
    for (struct stream *stream = ledger->streams; stream; stream = stream->next)
        unsaved |= stream->bookmark_unsaved || g_hash_table_size(stream->stale.unsaved) > 0;
    return unsaved;
}

void ledger_save(struct ledger *ledger, struct sql *sql)
{
    leases_save(ledger->leases, sql);
    spans_save(&ledger->held, sql, (struct span_set){0, "held"});
    for (struct stream *stream = ledger->streams; stream; stream = stream->next) {
        if (stream->bookmark_unsaved)
            stream_table_write(sql, (struct stream_record){stream->id, stream->domain, stream->lane,
                                                           stream->bookmark});
        spans_save(&stream->owed, sql, (struct span_set){stream->id, "owed"});
        spans_save(&stream->stale, sql, (struct span_set){stream->id, "stale"});
    }
}

static void end_transaction(struct ledger *ledger)
{
    ledger->last_committed = ledger->last[LANE_MEMORY].position;
    g_array_set_size(ledger->uncommitted.runs, 0);
    spans_note_saved(&ledger->uncommitted);
}

void ledger_note_saved(struct ledger *ledger)
{
    leases_note_saved(ledger->leases);
    spans_note_saved(&ledger->held);
    for (struct stream *stream = ledger->streams; stream; stream = stream->next) {
        stream->bookmark_unsaved = false;
        spans_note_saved(&stream->owed);
        spans_note_saved(&stream->stale);
    }
    end_transaction(ledger);
}

void ledger_roll_back(struct ledger *ledger)
{
    for (uint32_t i = 0; i < ledger->uncommitted.runs->len; i++) {
        spans_remove(&ledger->held, spans_at(&ledger->uncommitted, i));
        for (struct stream *stream = ledger->streams; stream; stream = stream->next)
            spans_remove(&stream->owed, spans_at(&ledger->uncommitted, i));
    }
    ledger->last[LANE_MEMORY].position = ledger->last_committed;
    end_transaction(ledger);
}

uint64_t ledger_wake_streams(struct ledger *ledger)
{
    uint64_t owed = 0;
    for (struct stream *stream = ledger->streams; stream; stream = stream->next) {
        if (!stream->wake)
            continue;
        if (stream->has_news)
            stream->wake(stream->wake_data);
        stream->has_news = false;
        owed += spans_count(&stream->owed);
    }
    return owed;
}
