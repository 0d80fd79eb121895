#include "daemon/sync/session.h"

#include "daemon/sync/incoming.h"
#include "daemon/sync/reserve.h"
#include "daemon/writer/episodes/clocks.h"
#include "daemon/writer/inhibitions/inhibitions.h"
#include "daemon/writer/inhibitions/stored_inhibitions.h"
#include "proto/contract.h"

enum {
    /* What one visit to the writer reads back. */
    BATCH_BYTES = 1 << 20,
    /* Deleting old records must not crowd out anything else. */
    BETWEEN_DELETIONS_US = 1000,
    /* What may be sent without making sure that the store still has room. */
    UNCHECKED_BYTES = 16 << 10,
    MEMORY_CHECK_US = 2 * G_USEC_PER_SEC,
};

/* Any gateway can refill a stream, and one is enough. Each waits for a random part of this time
 * before it sends the changes of other origins, and again when it sees another doing so. */
static const int64_t TURN_US[LANE_COUNT] = {
    [LANE_MEMORY] = G_USEC_PER_SEC,
    [LANE_CLOSURES] = 200 * 1000,
};

#define STORE_IS_FULL                                                                              \
    "the broker's store is full, so only closures are shared: forget episodes, or raise its "      \
    "max_file_store"

/* What lasts as long as a connection. */
struct session {
    struct link *link;
    struct jetstream jetstream;
    struct reader reader;
    struct bookmark bookmark;
    /* Until the stream has been read once, it may already have what seems owed to it. */
    bool caught_up;
    /* They stay owed until they are read back, since the broker's word is not durable. */
    struct spans sent;
    int64_t turn;
    /* When to look for something to send or rewrite, if no news comes. */
    int64_t next_look;
    bool owes;
    /* When the writer last said what is owed, by the clock that counts from boot. */
    int64_t looked_us;
    struct reserve reserve;
    uint64_t unchecked_bytes;
    /* Why episodes are being passed over, or NULL; and when to see whether that still holds. */
    GError *lack_of_memory;
    int64_t next_memory_check;

    /* The batch under way. */
    struct pool pool;
    GArray *records;
    GPtrArray *early;

    /* Of the page being rewritten, if any. `last` is 0 until its new records have been sent. */
    struct clearing clearing;
};

typedef bool writer_task_fn(struct writer *writer, struct session *session, GError **error);

struct writer_task {
    struct job job;
    writer_task_fn *run;
    struct session *session;
};

static bool run_task(struct writer *writer, struct job *job, GError **error)
{
    struct writer_task *task = (struct writer_task *)job;
    struct link *link = task->session->link;
    bool done = task->run(writer, task->session, error);
    int64_t opened_ns = task->session->reader.opened_ns;
    if (opened_ns)
        clocks_note_broker(writer, MAX(opened_ns, link->stream->bookmark.time_ns) / 1000);
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&link->lock);
    link->bookmark = link->stream->bookmark;
    return done;
}

/* The link waits meanwhile, so the writer has the session to itself. */
static bool ask_writer(struct session *session, writer_task_fn *run, bool writes, GError **error)
{
    struct link *link = session->link;
    if (!link_lock_store(link))
        return FAIL(error, UNSPECIFIED, "enad is stopping");
    struct writer_task task = {{.run = run_task, .writes = writes}, run, session};
    if (session->early && session->early->len)
        task.job.early = session->early;
    link->waiting_since_us = time_since_boot();
    store_run(link->options.store, &task.job);
    link->waiting_since_us = 0;
    link_unlock_store(link);
    if (task.job.error)
        g_propagate_error(error, task.job.error);
    return !task.job.error;
}

#define COUNT(link, counter, amount)                                                               \
    do {                                                                                           \
        g_mutex_lock(&(link)->lock);                                                               \
        (link)->status.counter += (amount);                                                        \
        g_mutex_unlock(&(link)->lock);                                                             \
    } while (0)

static void note_news(void *data)
{
    struct link *link = data;
    link->has_news = true;
    reader_wake(link->arrivals);
}

static bool attach(struct writer *writer, struct session *session, G_GNUC_UNUSED GError **error)
{
    struct link *link = session->link;
    link->stream = ledger_stream(writer->ledger, link->domain, link->lane);
    link->stream->wake = note_news;
    link->stream->wake_data = link;
    session->bookmark = link->stream->bookmark;
    return true;
}

static bool detach(G_GNUC_UNUSED struct writer *writer, struct session *session,
                   G_GNUC_UNUSED GError **error)
{
    session->link->stream->wake = NULL;
    return true;
}

static bool begin_again(struct writer *writer, struct session *session,
                        G_GNUC_UNUSED GError **error)
{
    ledger_begin_again(writer->ledger, session->link->stream, session->jetstream.anchor_ns);
    session->bookmark = session->link->stream->bookmark;
    return true;
}

static void wait_for_turn(struct session *session, double least_turns)
{
    double turns = g_random_double_range(least_turns, 2 * least_turns + 1);
    session->turn =
        g_get_monotonic_time() + (int64_t)(turns * (double)TURN_US[session->link->lane]);
}

static void end_batch(struct session *session)
{
    g_array_set_size(session->records, 0);
    g_ptr_array_set_size(session->early, 0);
    pool_clear(&session->pool);
}

static bool take_records(struct writer *writer, struct session *session, GError **error)
{
    const struct link *link = session->link;
    bool grows = false;
    FOR_EACH_ELEMENT (struct record, record, session->records) {
        if (!record->changes)
            continue;
        grows |= record->changes->n_imprints &&
                 spans_find_gap(&writer->ledger->held, record->span, NULL);
        if (spans_overlap(&link->stream->owed, record->span))
            wait_for_turn(session, 1);
    }
    if (grows && !session->lack_of_memory)
        link->options.check_room(link->options.data, &session->lack_of_memory);
    return session->lack_of_memory
               ? records_skim(writer, link->stream, session->records, error)
               : records_take(writer, link->stream, session->records, session->bookmark, error);
}

/* A new session begins at the first episode that was passed over. */
static bool end_if_room(G_GNUC_UNUSED struct writer *writer, struct session *session,
                        GError **error)
{
    const struct link *link = session->link;
    session->next_memory_check = g_get_monotonic_time() + MEMORY_CHECK_US;
    return !link->options.check_room(link->options.data, NULL) ||
           FAIL(error, UNSPECIFIED, "there is memory again for the episodes that were passed over");
}

/* Takes in the messages from `*next` on, or as many as make a batch once their parts are fetched.
 */
static bool take_batch(struct session *session, const GArray *deliveries, uint32_t *next,
                       GError **error)
{
    struct link *link = session->link;
    bool has_changes = false;
    session->jetstream.bytes_fetched = 0;
    while (*next < deliveries->len && session->jetstream.bytes_fetched < BATCH_BYTES) {
        struct delivery delivery = g_array_index(deliveries, struct delivery, (*next)++);
        struct record record = {0};
        if (!incoming_decode(&session->reader, &delivery, &session->sent, &session->pool, &record,
                             error))
            return false;
        g_array_append_val(session->records, record);
        has_changes |= record.changes != NULL;
        session->bookmark = delivery.bookmark;
        COUNT(link, bytes_received, (uint64_t)natsMsg_GetDataLength(delivery.message));
    }
    /* What is read while catching up may have been released long ago. */
    if (session->caught_up && link_lock_store(link)) {
        FOR_EACH_ELEMENT (struct record, record, session->records)
            incoming_list_early(record, link->options.store, session->early);
        link_unlock_store(link);
    }
    if (!ask_writer(session, take_records, has_changes && link->lane == LANE_CLOSURES, error))
        return false;
    COUNT(link, records_received, session->records->len);
    COUNT(link, bytes_received, session->jetstream.bytes_fetched);
    end_batch(session);
    return true;
}

static bool receive(struct session *session, GError **error)
{
    g_autoptr(GArray) deliveries = deliveries_new();
    if (!reader_read(&session->reader, session->caught_up ? session->next_look : INT64_MAX,
                     deliveries, error))
        return false;
    for (uint32_t next = 0; next < deliveries->len;)
        if (!take_batch(session, deliveries, &next, error))
            return false;
    session->caught_up |= session->reader.unread == 0 ||
                          session->bookmark.sequence >= session->jetstream.last_sequence;
    return true;
}

static void read_owed(struct writer *writer, struct session *session, bool own, int64_t *room)
{
    const struct link *link = session->link;
    bool may_send = own || g_get_monotonic_time() >= session->turn;
    FOR_EACH_ELEMENT (struct span, owed, link->stream->owed.runs) {
        if (own != (owed->origin == writer->ledger->last[link->lane].origin))
            continue;
        for (struct span rest = *owed, gap; spans_find_gap(&session->sent, rest, &gap);
             rest.first = gap.last + 1) {
            session->owes = true;
            if (!may_send || *room <= 0)
                return;
            records_read(writer, gap, room, &session->pool, session->records);
        }
    }
}

/* A rewrite needs all of the page, and so the episodes that were passed over. */
static bool has_stale_page(const struct session *session)
{
    return !session->clearing.page.origin && !session->lack_of_memory &&
           session->link->stream->stale.runs->len;
}

static struct span choose_stale_page(struct session *session)
{
    struct stream *stream = session->link->stream;
    struct span first = spans_at(&stream->stale, 0);
    struct span page = page_of((struct change){first.origin, first.first});
    session->clearing = (struct clearing){.page = stream->rewriting = page};
    return page;
}

static void read_stale_page(struct writer *writer, struct session *session)
{
    struct span page = choose_stale_page(session);
    FOR_EACH_ELEMENT (struct span, held, writer->ledger->held.runs)
        if (held->origin == page.origin)
            records_read(writer,
                         (struct span){page.origin, MAX(page.first, held->first),
                                       MIN(page.last, held->last)},
                         &(int64_t){INT64_MAX}, &session->pool, session->records);
}

/* A page is rewritten only when nothing is owed, so that the stream has whatever overruled it. */
static bool find_work(struct writer *writer, struct session *session, G_GNUC_UNUSED GError **error)
{
    int64_t room = BATCH_BYTES;
    session->owes = false;
    session->looked_us = time_since_boot();
    read_owed(writer, session, true, &room);
    read_owed(writer, session, false, &room);
    if (!session->owes && has_stale_page(session))
        read_stale_page(writer, session);
    return true;
}

/* In a full store the old page must go before the new one can be written, so it is owed again. */
static bool owe_page(struct writer *writer, struct session *session, G_GNUC_UNUSED GError **error)
{
    struct span page = session->clearing.page;
    FOR_EACH_ELEMENT (struct span, held, writer->ledger->held.runs) {
        struct span part = {page.origin, MAX(page.first, held->first), MIN(page.last, held->last)};
        if (held->origin == page.origin && part.first <= part.last)
            spans_add(&session->link->stream->owed, part);
    }
    spans_remove(&session->sent, page);
    session->link->sends_again = true;
    return true;
}

static bool find_page_to_free(G_GNUC_UNUSED struct writer *writer, struct session *session,
                              G_GNUC_UNUSED GError **error)
{
    if (has_stale_page(session))
        choose_stale_page(session);
    return true;
}

static bool end_rewrite(G_GNUC_UNUSED struct writer *writer, struct session *session,
                        G_GNUC_UNUSED GError **error)
{
    struct stream *stream = session->link->stream;
    spans_remove(&stream->stale, stream->rewriting);
    session->clearing = (struct clearing){0};
    return true;
}

static bool publish(struct session *session, bool *repeated, GError **error)
{
    FOR_EACH_ELEMENT (struct record, record, session->records) {
        if (session->link->lane == LANE_MEMORY && session->unchecked_bytes > UNCHECKED_BYTES) {
            session->unchecked_bytes = 0;
            if (!reserve_check(&session->reserve, &session->jetstream, error))
                return false;
        }
        if (session->reserve.store_is_full)
            return FAIL(error, UNSPECIFIED, STORE_IS_FULL);
        session->jetstream.bytes_sent = 0;
        if (!jetstream_publish(&session->jetstream, record->span, record->changes, repeated, error))
            return false;
        spans_add(&session->sent, record->span);
        session->unchecked_bytes += session->jetstream.bytes_sent;
        COUNT(session->link, records_sent, 1);
        COUNT(session->link, bytes_sent, session->jetstream.bytes_sent);
    }
    return true;
}

/* Only records that have been taken in here may be deleted: the new ones then cover them. */
static bool begin_rewrite(struct session *session, GError **error)
{
    struct clearing *clearing = &session->clearing;
    if (!jetstream_find_page(&session->jetstream, clearing->page, &clearing->last, error) ||
        !jetstream_check_anchor(&session->jetstream, error))
        return false;
    if (clearing->last == 0)
        return ask_writer(session, end_rewrite, false, error);
    clearing->next = 1;
    if (clearing->last <= session->bookmark.sequence && !session->lack_of_memory)
        return session->reserve.store_is_full ? ask_writer(session, owe_page, false, error)
                                              : publish(session, NULL, error);
    *clearing = (struct clearing){0};
    return true;
}

static bool continue_rewrite(struct session *session, GError **error)
{
    return jetstream_clear_some(&session->jetstream, &session->clearing, error) &&
           (session->clearing.next <= session->clearing.last ||
            ask_writer(session, end_rewrite, false, error));
}

static void report_progress(const struct session *session)
{
    struct link *link = session->link;
    if (session->reserve.store_is_full || session->lack_of_memory) {
        link_report_failure(link, session->lack_of_memory ? session->lack_of_memory->message
                                                          : STORE_IS_FULL);
        return;
    }
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&link->lock);
    link->status.connected = true;
    link->status.error[0] = '\0';
    link->status.unread_records = session->reader.unread;
    if (session->caught_up && !session->reader.unread && !session->owes)
        link->status.behind_since = 0;
    else if (!link->status.behind_since)
        link->status.behind_since = g_get_monotonic_time();
}

static bool send_owed(struct session *session, GError **error)
{
    report_progress(session);
    bool repeated = false;
    bool sent = publish(session, session->link->sends_again ? NULL : &repeated, error);
    if (!session->owes)
        session->link->sent_until_us = session->looked_us;
    if (repeated)
        wait_for_turn(session, 1);
    session->next_look = session->records->len ? 0 : session->owes ? session->turn : INT64_MAX;
    return sent;
}

static bool free_some(struct session *session, GError **error)
{
    const struct clearing *clearing = &session->clearing;
    session->link->has_news = true;
    if (!clearing->page.origin && !ask_writer(session, find_page_to_free, false, error))
        return false;
    if (!clearing->page.origin) {
        session->next_look = session->reserve.next_check;
        return true;
    }
    session->next_look = g_get_monotonic_time() + BETWEEN_DELETIONS_US;
    return clearing->last ? continue_rewrite(session, error) : begin_rewrite(session, error);
}

static bool check_room(struct session *session, GError **error)
{
    int64_t now = g_get_monotonic_time();
    if (session->lack_of_memory && now >= session->next_memory_check &&
        !ask_writer(session, end_if_room, false, error))
        return false;
    /* A page that is half deleted is finished first. */
    if (session->link->lane != LANE_MEMORY || now < session->reserve.next_check ||
        (session->reserve.store_is_full && session->clearing.last))
        return true;
    return reserve_check(&session->reserve, &session->jetstream, error);
}

static bool send_some(struct session *session, GError **error)
{
    if (!check_room(session, error))
        return false;
    if (session->reserve.store_is_full)
        return free_some(session, error);
    bool has_news = atomic_exchange(&session->link->has_news, false);
    if (!has_news && g_get_monotonic_time() < session->next_look)
        return true;
    const struct clearing *clearing = &session->clearing;
    if ((has_news || session->owes || !clearing->last) &&
        !ask_writer(session, find_work, false, error))
        return false;
    bool sent;
    if (session->owes || !clearing->page.origin) {
        sent = send_owed(session, error);
    } else {
        sent = clearing->last ? continue_rewrite(session, error) : begin_rewrite(session, error);
        session->next_look = g_get_monotonic_time() + BETWEEN_DELETIONS_US;
    }
    end_batch(session);
    return sent;
}

static bool find_place(struct session *session, GError **error)
{
    enum continuity continuity;
    if (!jetstream_find_bookmark(&session->jetstream, session->bookmark, &continuity, error))
        return false;
    if (continuity == BROKEN && session->bookmark.sequence) {
        g_warning("replication: %s has lost records, and will be refilled",
                  session->jetstream.name);
        COUNT(session->link, stream_losses, 1);
    }
    return continuity == CONTINUES || ask_writer(session, begin_again, false, error);
}

static void follow(struct session *session, GError **error)
{
    struct link *link = session->link;
    wait_for_turn(session, 0);
    for (bool last = false, announced = false; !last; announced = true) {
        last = link->stopping;
        if (last)
            reader_wake(link->arrivals);
        if (!receive(session, error) || (session->caught_up && !send_some(session, error)))
            return;
        if (!announced)
            g_message("replication: following %s", session->jetstream.name);
        report_progress(session);
    }
}

void session_run(struct link *link, GError **error)
{
    struct session session = {link, .sent = spans_new(),
                              .records = g_array_new(false, false, sizeof(struct record)),
                              .early = inhibitions_new_array()};
    if (ask_writer(&session, attach, false, error) &&
        jetstream_open(&session.jetstream, link->options.settings, link->site, link->domain,
                       link->lane, error) &&
        find_place(&session, error) &&
        reader_open(&session.reader, &session.jetstream, link->arrivals, session.bookmark.sequence,
                    error)) {
        reader_wake(link->arrivals);
        follow(&session, error);
    }
    reader_close(&session.reader);
    jetstream_close(&session.jetstream);
    pool_clear(&session.pool);
    g_array_unref(session.records);
    g_ptr_array_unref(session.early);
    g_clear_error(&session.lack_of_memory);
    spans_clear(&session.sent);
}

void session_detach(struct link *link)
{
    if (link->stream)
        ask_writer(&(struct session){.link = link}, detach, false, NULL);
}
