#include "client/formats/tables/read_ahead.h"

enum {
    BUNDLES = 4,
    /* Enough to pay for waking a thread. */
    BUNDLE_RECORDS = 128,
    BUNDLE_TEXT_BYTES = 128 << 10,
};

typedef struct {
    Record records[BUNDLE_RECORDS];
    size_t count;
    /* How many of the records have ever been used. */
    size_t initialised;
    bool is_last;
} Bundle;

typedef struct {
    RecordScan scan;
    void *source;
    GError **error;
    bool scanned;
    GAsyncQueue *empty;
    GAsyncQueue *full;
    Bundle *filling;
    gint is_stopped;
} Reader;

/* Leaves the scan a spare record in place of this one. */
static bool take_record(Record *record, void *data)
{
    Reader *reader = data;
    Bundle *bundle = reader->filling;
    if (bundle->count == bundle->initialised)
        record_init(&bundle->records[bundle->initialised++], record->separator);
    Record *taken = &bundle->records[bundle->count++];
    Record spare = *taken;
    *taken = *record;
    *record = spare;
    record->section = taken->section;
    if (bundle->count < BUNDLE_RECORDS &&
        taken->end_offset - bundle->records[0].end_offset < BUNDLE_TEXT_BYTES)
        return true;
    g_async_queue_push(reader->full, bundle);
    reader->filling = g_async_queue_pop(reader->empty);
    return !g_atomic_int_get(&reader->is_stopped);
}

static void *scan_all(void *data)
{
    Reader *reader = data;
    reader->filling = g_async_queue_pop(reader->empty);
    reader->scanned = reader->scan(reader->source, take_record, reader, reader->error);
    reader->filling->is_last = true;
    g_async_queue_push(reader->full, reader->filling);
    return NULL;
}

static void bundle_free(void *data)
{
    Bundle *bundle = data;
    for (size_t i = 0; i < bundle->initialised; i++)
        record_clear(&bundle->records[i]);
    g_free(bundle);
}

bool read_ahead(RecordScan scan, void *source, RecordVisitor visit, void *data, GError **error)
{
    g_autoptr(GAsyncQueue) empty = g_async_queue_new_full(bundle_free);
    g_autoptr(GAsyncQueue) full = g_async_queue_new();
    for (int i = 0; i < BUNDLES; i++)
        g_async_queue_push(empty, g_new0(Bundle, 1));
    Reader reader = {scan, source, error, .empty = empty, .full = full};
    GThread *thread = g_thread_new("reader", scan_all, &reader);
    for (bool goes_on = true, is_last = false; !is_last;) {
        Bundle *bundle = g_async_queue_pop(full);
        for (size_t i = 0; i < bundle->count && goes_on; i++)
            goes_on = visit(&bundle->records[i], data);
        g_atomic_int_set(&reader.is_stopped, !goes_on);
        is_last = bundle->is_last;
        bundle->count = 0;
        g_async_queue_push(empty, bundle);
    }
    g_thread_join(thread);
    return reader.scanned;
}
