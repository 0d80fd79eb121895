#include "daemon/sync/stopgap.h"

#include "daemon/base/global_id.h"
#include "daemon/base/hash.h"
#include "daemon/sync/incoming.h"
#include "daemon/writer/inhibitions/inhibitions.h"
#include "daemon/writer/inhibitions/stored_inhibitions.h"
#include "daemon/writer/sharing/leases.h"

enum {
    /* Longer than a slow card takes for a commit. */
    PATIENCE_US = 200 * 1000,
    LOOK_US = 20 * 1000,
    LINGER_US = 5 * G_USEC_PER_SEC,
};

struct stopgap {
    struct link *link;
    struct jetstream jetstream;
    struct reader reader;
    /* It is an origin of its own. */
    struct change last;
    struct spans sent;
    /* From an inhibition's ID to the `granted_us` of its last notice. */
    GHashTable *notices;
    /* Twice the ID of each inhibition that was handed to the writer, plus 1 if it was renewed. */
    GHashTable *taken;
};

struct take_job {
    struct job job;
    struct pool pool;
    struct record record;
    GPtrArray *early;
};

/* The principal is freed only after this link has been cut off from the store. */
bool stopgap_is_needed(struct link *link)
{
    if (!link_lock_store(link))
        return false;
    int64_t since_us = link->principal->waiting_since_us;
    bool is_needed = (since_us && time_since_boot() - since_us > PATIENCE_US) ||
                     store_early_wait_us(link->options.store) > PATIENCE_US;
    link_unlock_store(link);
    return is_needed;
}

static bool take_leases(struct writer *writer, struct job *job, G_GNUC_UNUSED GError **error)
{
    writer->transaction.needs_no_disk = true;
    leases_take(writer, ((struct take_job *)job)->record.changes);
    return true;
}

static void free_job(struct job *job)
{
    struct take_job *take = (struct take_job *)job;
    g_clear_error(&job->error);
    g_ptr_array_unref(take->early);
    pool_clear(&take->pool);
    g_free(take);
}

/* Later renewals need not pile up before the writer: one that has been renewed waits for them. */
static bool note_if_news(struct stopgap *stopgap, const GPtrArray *early)
{
    bool is_news = false;
    for (uint32_t i = 0; i < early->len; i++) {
        const Enad__V1__Inhibition *record = ((struct inhibition *)early->pdata[i])->record;
        is_news |=
            g_hash_table_add(stopgap->taken, GSIZE_TO_POINTER(2 * record->id + !!record->renewed));
    }
    return is_news;
}

static bool take(struct stopgap *stopgap, const struct delivery *delivery)
{
    struct link *link = stopgap->link;
    struct take_job *job = g_new(struct take_job, 1);
    GPtrArray *early = inhibitions_new_array();
    *job =
        (struct take_job){{take_leases, free_job, .writes = true, .early = early}, .early = early};
    bool is_read =
        incoming_decode(&stopgap->reader, delivery, &stopgap->sent, &job->pool, &job->record, NULL);
    if (is_read && link_lock_store(link)) {
        incoming_list_early(&job->record, link->options.store, early);
        if (note_if_news(stopgap, early))
            store_submit(link->options.store, &g_steal_pointer(&job)->job);
        link_unlock_store(link);
    }
    if (job)
        free_job(&job->job);
    return is_read;
}

static bool receive(struct stopgap *stopgap)
{
    g_autoptr(GArray) deliveries = deliveries_new();
    bool works = reader_read(&stopgap->reader, g_get_monotonic_time() + LOOK_US, deliveries, NULL);
    FOR_EACH_ELEMENT (struct delivery, delivery, deliveries)
        works = works && take(stopgap, delivery);
    return works;
}

static bool give_notice(struct stopgap *stopgap, const struct inhibition *state, uint64_t grantor)
{
    void *id = GSIZE_TO_POINTER(state->record->id);
    if ((gsize)state->granted_us <= GPOINTER_TO_SIZE(g_hash_table_lookup(stopgap->notices, id)))
        return true;
    g_hash_table_insert(stopgap->notices, id, GSIZE_TO_POINTER(state->granted_us));
    stopgap->last.position++;
    spans_add(&stopgap->sent, span_of(stopgap->last));
    struct pool pool = {0};
    Enad__Sharing__Lease *lease = leases_give_notice(state, grantor, stopgap->last, &pool);
    Enad__Sharing__Changes changes = ENAD__SHARING__CHANGES__INIT;
    changes.leases = &lease;
    changes.n_leases = 1;
    bool sent =
        jetstream_publish(&stopgap->jetstream, span_of(stopgap->last), &changes, NULL, NULL);
    pool_clear(&pool);
    return sent;
}

static bool send_grants(struct stopgap *stopgap)
{
    struct link *link = stopgap->link;
    if (!link_lock_store(link))
        return false;
    g_autoptr(GPtrArray) grants = inhibitions_new_array();
    store_list_grants(link->options.store, link->principal->sent_until_us, grants);
    uint64_t grantor = store_grantor(link->options.store);
    link_unlock_store(link);
    bool sent = true;
    for (uint32_t i = 0; i < grants->len && sent; i++)
        sent = give_notice(stopgap, grants->pdata[i], grantor);
    return sent;
}

static bool open_reader(struct stopgap *stopgap)
{
    struct link *link = stopgap->link;
    if (!link_lock_store(link))
        return false;
    g_mutex_lock(&link->principal->lock);
    struct bookmark bookmark = link->principal->bookmark;
    g_mutex_unlock(&link->principal->lock);
    link_unlock_store(link);
    enum continuity continuity;
    return jetstream_find_bookmark(&stopgap->jetstream, bookmark, &continuity, NULL) &&
           reader_open(&stopgap->reader, &stopgap->jetstream, link->arrivals,
                       continuity == BROKEN ? 0 : bookmark.sequence, NULL);
}

bool stopgap_run(struct link *link)
{
    struct stopgap stopgap = {
        link,
        .last.origin = global_id_draw() / LANE_COUNT * LANE_COUNT + LANE_CLOSURES,
        .sent = spans_new(),
        .notices = g_hash_table_new(hash_number, NULL),
        .taken = g_hash_table_new(hash_number, NULL),
    };
    bool works = jetstream_open(&stopgap.jetstream, link->options.settings, link->site,
                                link->domain, LANE_CLOSURES, NULL) &&
                 open_reader(&stopgap);
    for (int64_t needed_us = time_since_boot();
         works && !link->stopping && time_since_boot() - needed_us < LINGER_US;) {
        if (stopgap_is_needed(link)) {
            needed_us = time_since_boot();
            works = send_grants(&stopgap);
        }
        works = works && receive(&stopgap);
    }
    reader_close(&stopgap.reader);
    jetstream_close(&stopgap.jetstream);
    spans_clear(&stopgap.sent);
    g_hash_table_unref(stopgap.notices);
    g_hash_table_unref(stopgap.taken);
    return works;
}
