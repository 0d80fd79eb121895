/* One lane's stream on one broker, for as long as one connection lasts. After any failure, close
 * it.
 *
 * Its subjects are enad.SITE.DOMAIN.LANE followed by .anchor, .record.ORIGIN.PAGE or
 * .part.ORIGIN.PAGE, and see reserve.h. The anchor is its first message, and so tells it from any
 * earlier stream. */
#pragma once

#include "daemon/base/pool.h"
#include "daemon/sync/connection.h"
#include "daemon/writer/sharing/ledger.h"
#include "record.pb-c.h"

enum {
    /* For an answer that no records are ahead of. A cluster leaves requests unanswered while it
     * elects a leader, and the sooner that is noticed the better. */
    BRIEF_WAIT_MS = 6000
};

struct jetstream {
    natsConnection *connection;
    jsCtx *context;
    /* With the brief wait until it is open, and then with the lane's own. */
    jsOptions options;
    const char *site;
    enum lane lane;
    char *name;
    char *subject;
    /* Those of the memory's stream, which holds the reserve. */
    char *memory_name;
    char *reserve_subject;
    /* Where requests to JetStream go. */
    char *api;
    int64_t anchor_ns;
    /* When it was opened. */
    uint64_t last_sequence;
    uint64_t bytes_sent;
    uint64_t bytes_fetched;
};

/* Creates the stream if need be. Call jetstream_close whether or not this succeeds. */
bool jetstream_open(struct jetstream *stream, const struct sync_settings *settings,
                    const char *site, const char *domain, enum lane lane, GError **error);
void jetstream_close(struct jetstream *stream);

/* Fails if the stream has been emptied or made anew since it was opened. */
bool jetstream_check_anchor(struct jetstream *stream, GError **error);

enum continuity {
    CONTINUES,
    /* The message at the bookmark has been removed, probably by a rewrite. */
    UNCERTAIN,
    BROKEN,
};

bool jetstream_find_bookmark(struct jetstream *stream, struct bookmark bookmark,
                             enum continuity *continuity, GError **error);

/* Unless `repeated` is NULL, the broker drops a record that it has lately got, and that is set. */
bool jetstream_publish(struct jetstream *stream, struct span span,
                       const Enad__Sharing__Changes *changes, bool *repeated, GError **error);

/* Puts a record's parts together as its `changes`. What is wrong with them is a `refusal`. */
bool jetstream_fetch_parts(struct jetstream *stream, Enad__Sharing__Record *record,
                           struct pool *pool, GError **refusal, GError **error);

/* The sequence number of a page's last record, or 0. */
bool jetstream_find_page(struct jetstream *stream, struct span page, uint64_t *sequence,
                         GError **error);

/* The deleting of a page's messages, between two sequence numbers. Done once `next` > `last`. */
struct clearing {
    struct span page;
    uint64_t next;
    uint64_t last;
};

bool jetstream_clear_some(struct jetstream *stream, struct clearing *clearing, GError **error);
