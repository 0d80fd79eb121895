#include "daemon/writer/sharing/shared_imprints.h"

#include <inttypes.h>

#include "daemon/base/global_id.h"
#include "daemon/writer/documents.h"
#include "daemon/writer/episodes/comparison.h"
#include "daemon/writer/episodes/episodes.h"
#include "daemon/writer/episodes/imprint.h"
#include "daemon/writer/episodes/removal.h"
#include "daemon/writer/episodes/revisions.h"
#include "proto/contract.h"
#include "storage/checksum.h"

enum {
    CONFLICTS_LOGGED = 100
};

static void insert(struct sql *sql, struct change change, uint64_t sequence, uint64_t digest)
{
    SQL_RUN(sql, "INSERT OR REPLACE INTO claims VALUES (?, ?, ?, ?)", SQL_INT(change.origin),
            SQL_INT(change.position), SQL_INT(sequence), SQL_INT(digest));
}

bool shared_imprints_add(struct writer *writer, uint64_t sequence, const Enad__V1__Episode *episode,
                         uint64_t id)
{
    /* Whoever imprints an episode where it is known to be forgotten means a new one. */
    uint64_t digest = episode_digest(episode, id);
    enum fate fate;
    while ((fate = marks_fate(&writer->sql, digest, NULL)) == FORGOTTEN)
        digest = checksum(&digest, sizeof(digest), 0) | 1;
    insert(&writer->sql, ledger_next(writer->ledger, LANE_MEMORY), sequence, digest);
    return fate == RETAGGED;
}

uint64_t shared_imprints_digest(struct writer *writer, uint64_t sequence)
{
    return (uint64_t)SQL_RUN(&writer->sql, "SELECT digest FROM claims WHERE sequence = ? LIMIT 1",
                             SQL_INT(sequence));
}

/* Deletes an episode's claims, and gives them one by one. */
static Rows *withdraw(struct sql *sql, uint64_t sequence)
{
    SQL_RUN(sql, "DELETE FROM former_ids WHERE sequence = ?", SQL_INT(sequence));
    return SQL_QUERY(sql, "DELETE FROM claims WHERE sequence = ? RETURNING origin, position",
                     SQL_INT(sequence));
}

void shared_imprints_drop(struct writer *writer, uint64_t sequence)
{
    ledger_note_stale_rows(writer, withdraw(&writer->sql, sequence));
}

void shared_imprints_forget(struct writer *writer, uint64_t sequence)
{
    marks_add(writer, MARK_OF(FORGOTTEN, .forgotten = true,
                              .digest = shared_imprints_digest(writer, sequence),
                              .episode_id = episodes_id(writer, sequence)));
    shared_imprints_drop(writer, sequence);
}

uint64_t shared_imprints_count_waiting(struct writer *writer)
{
    struct ledger *ledger = writer->ledger;
    if (ledger && !ledger->knows_waiting) {
        ledger->waiting =
            (uint64_t)SQL_RUN(&writer->sql, "SELECT count(DISTINCT digest) FROM waiting_claims");
        ledger->knows_waiting = !writer->sql.failure;
    }
    return ledger ? ledger->waiting : 0;
}

void shared_imprints_forget_waiting(struct writer *writer)
{
    for (uint64_t digest;
         (digest = (uint64_t)SQL_RUN(&writer->sql, "SELECT digest FROM waiting_claims LIMIT 1"));)
        marks_add(writer, MARK_OF(FORGOTTEN, .forgotten = true, .digest = digest));
}

static uint64_t pick(struct writer *writer, const GArray *sequences, uint64_t digest)
{
    for (uint32_t i = 0; i < sequences->len; i++)
        if (shared_imprints_digest(writer, g_array_index(sequences, uint64_t, i)) == digest)
            return g_array_index(sequences, uint64_t, i);
    return 0;
}

uint64_t shared_imprints_find(struct writer *writer, uint64_t digest, uint64_t id, const char *key)
{
    g_autoptr(GArray) found = sequences_new();
    episodes_with_id(writer, id, found);
    episodes_with_key(writer, key, found);
    return pick(writer, found, digest);
}

Claim *shared_imprints_read(struct writer *writer, uint64_t sequence, uint64_t digest,
                            struct pool *pool)
{
    Claim *claim = pool_message(pool, &enad__sharing__claim__descriptor);
    claim->digest = digest;
    claim->episode = episodes_read(writer, sequence, pool);
    if (!claim->episode)
        return NULL;
    claim->episode->n_codes = 0;
    int64_t original = revisions_original(writer, sequence);
    if (original >= 0)
        episodes_describe_annotation(writer, (uint32_t)original, pool, claim->episode);
    g_autoptr(GArray) ids = g_array_new(false, false, sizeof(uint64_t));
    sql_collect(&writer->sql,
                SQL_QUERY(&writer->sql, "SELECT id FROM former_ids WHERE sequence = ? LIMIT ?",
                          SQL_INT(sequence), SQL_INT(MAX_LIST_ENTRIES)),
                ids);
    claim->former_ids = pool_copy_array(pool, ids);
    claim->n_former_ids = ids->len;
    return claim;
}

static void set_aside(struct writer *writer, struct change change, const Claim *claim)
{
    Claim placed = *claim;
    placed.position = change.position;
    struct pool scratch = {0};
    ProtobufCBinaryData bytes = pool_pack(&scratch, &placed.base);
    writer->ledger->knows_waiting = false;
    SQL_RUN(&writer->sql, "INSERT OR REPLACE INTO waiting_claims VALUES (?, ?, ?, ?, ?)",
            SQL_INT(change.origin), SQL_INT(change.position), SQL_INT(claim->digest),
            SQL_BLOB(bytes.data, bytes.len), SQL_INT(checksum(bytes.data, bytes.len, 0)));
    pool_clear(&scratch);
}

static void note_conflict(struct ledger *ledger, const Enad__V1__Episode *episode, const char *what)
{
    if (++ledger->conflicts <= CONFLICTS_LOGGED)
        g_warning("replication: episode %" PRIu64 " with the key '%s' %s", episode->id,
                  episode->key, what);
}

/* The ID of an episode whose own is another's. */
static uint64_t spare_id(uint64_t digest)
{
    return global_id_from(digest);
}

/* Which of two copies of an episode all gateways keep. */
static bool is_preferred(const Claim *claim, const Claim *other, struct pool *pool)
{
    const Enad__V1__Episode *a = claim->episode;
    const Enad__V1__Episode *b = other->episode;
    uint64_t spare = spare_id(claim->digest);
    if ((a->id == spare) != (b->id == spare))
        return a->id == spare;
    if (a->start_time_us != b->start_time_us || a->id != b->id)
        return is_newer((struct recency){b->start_time_us, b->id},
                        (struct recency){a->start_time_us, a->id});
    ProtobufCBinaryData left = pool_pack(pool, &a->base);
    ProtobufCBinaryData right = pool_pack(pool, &b->base);
    return left.len != right.len ? left.len > right.len
                                 : memcmp(left.data, right.data, left.len) > 0;
}

static void add_former_id(struct sql *sql, uint64_t id, uint64_t sequence)
{
    SQL_RUN(sql,
            "INSERT OR IGNORE INTO former_ids SELECT ?1, sequence FROM episodes "
            "WHERE sequence = ?2 AND id != ?1",
            SQL_INT(id), SQL_INT(sequence));
}

/* Returns the sequence number, or 0. */
static uint64_t store_episode(struct writer *writer, const Claim *claim, bool id_is_taken,
                              GError **error)
{
    Enad__V1__Episode episode = *claim->episode;
    if (id_is_taken) {
        episode.id = spare_id(claim->digest);
        if (episodes_find_own_id(writer, episode.id))
            return FAIL(error, CONFLICT, "an episode's ID is another's, and so is its spare one");
    }
    uint64_t sequence = imprint_copy(writer, &episode, error);
    if (sequence && id_is_taken) {
        note_conflict(writer->ledger, claim->episode, "has another's ID, and gets a new one");
        add_former_id(&writer->sql, claim->episode->id, sequence);
        insert(&writer->sql, ledger_next(writer->ledger, LANE_MEMORY), sequence, claim->digest);
    }
    return sequence;
}

static uint64_t replace_episode(struct writer *writer, uint64_t old, const Claim *stored,
                                const Claim *claim)
{
    struct sql *sql = &writer->sql;
    removal_add(writer, &old, 1);
    g_autoptr(GError) error = NULL;
    uint64_t sequence =
        store_episode(writer, claim, episodes_find_own_id(writer, claim->episode->id), &error);
    if (!sequence) {
        ledger_refuse(writer->ledger, error->message);
        sequence = store_episode(writer, stored, false, NULL);
    }
    if (!sequence)
        sql_damaged(sql, "an episode cannot be stored again");
    SQL_RUN(sql, "UPDATE claims SET sequence = ? WHERE sequence = ?", SQL_INT(sequence),
            SQL_INT(old));
    SQL_RUN(sql, "UPDATE OR REPLACE former_ids SET sequence = ? WHERE sequence = ?",
            SQL_INT(sequence), SQL_INT(old));
    add_former_id(sql, stored->episode->id, sequence);
    return sequence;
}

/* Returns the sequence number of the copy that is kept. */
static uint64_t merge_copies(struct writer *writer, uint64_t sequence, const Claim *claim)
{
    struct pool scratch = {0};
    const Claim *stored = shared_imprints_read(writer, sequence, claim->digest, &scratch);
    if (stored && !same_annotation(stored->episode, claim->episode))
        note_conflict(writer->ledger, claim->episode,
                      "was imprinted twice with different tags or ratings: one copy's are kept");
    if (stored && is_preferred(claim, stored, &scratch))
        sequence = replace_episode(writer, sequence, stored, claim);
    add_former_id(&writer->sql, claim->episode->id, sequence);
    pool_clear(&scratch);
    return sequence;
}

/* Returns the episode's sequence number, or 0. */
static uint64_t place(struct writer *writer, const Claim *claim, GError **error)
{
    const Enad__V1__Episode *episode = claim->episode;
    g_autoptr(GArray) found = sequences_new();
    episodes_with_id(writer, episode->id, found);
    uint32_t by_id = found->len;
    episodes_with_key(writer, episode->key, found);
    bool key_is_taken = found->len > by_id;
    for (size_t i = 0; i < claim->n_former_ids; i++)
        episodes_with_id(writer, claim->former_ids[i], found);
    uint64_t copy = pick(writer, found, claim->digest);
    if (copy)
        return merge_copies(writer, copy, claim);
    uint64_t sequence =
        store_episode(writer, claim, by_id && episodes_find_own_id(writer, episode->id), error);
    if (sequence && key_is_taken)
        note_conflict(writer->ledger, episode, "shares it with another episode: both are kept");
    return sequence;
}

void shared_imprints_take(struct writer *writer, uint64_t origin, const Claim *claim,
                          GArray *marked)
{
    struct sql *sql = &writer->sql;
    struct stream *source = writer->ledger->source;
    struct change change = {origin, claim->position};
    struct change forgetting;
    enum fate fate = marks_fate(sql, claim->digest, &forgetting);
    if (fate == FORGOTTEN) {
        /* Whoever brings the forgetting to a stream clears it out. */
        if (source && spans_overlap(&source->owed, span_of(forgetting)))
            stream_note_stale(source, change);
        return;
    }
    g_autoptr(GError) error = NULL;
    uint64_t sequence = place(writer, claim, &error);
    if (!sequence && claim->episode->n_poses)
        set_aside(writer, change, claim);
    else if (error)
        ledger_refuse(writer->ledger, error->message);
    if (!sequence)
        return;
    insert(sql, change, sequence, claim->digest);
    for (size_t i = 0; i < claim->n_former_ids; i++)
        add_former_id(sql, claim->former_ids[i], sequence);
    if (fate == RETAGGED)
        g_array_append_val(marked, sequence);
}

void shared_imprints_set_trajectories_aside(struct writer *writer)
{
    struct sql *sql = &writer->sql;
    g_autoptr(GArray) sequences = sequences_new();
    sql_collect(sql, SQL_QUERY(sql, "SELECT sequence FROM trajectories ORDER BY 1"), sequences);
    for (uint32_t i = 0; i < sequences->len; i++) {
        uint64_t sequence = g_array_index(sequences, uint64_t, i);
        struct pool scratch = {0};
        const Claim *claim = shared_imprints_read(
            writer, sequence, shared_imprints_digest(writer, sequence), &scratch);
        g_autoptr(Rows) rows = withdraw(sql, sequence);
        while (claim && sql_next(sql, rows))
            set_aside(writer, change_in_row(rows), claim);
        pool_clear(&scratch);
    }
    if (sequences->len)
        removal_add(writer, (const uint64_t *)sequences->data, sequences->len);
}

void shared_imprints_take_waiting(struct writer *writer, GArray *marked)
{
    struct sql *sql = &writer->sql;
    for (struct change change = {0};;) {
        g_autoptr(Rows) rows =
            SQL_QUERY(sql,
                      "SELECT origin, position, claim, checksum FROM waiting_claims "
                      "WHERE (origin, position) > (?, ?) ORDER BY origin, position LIMIT 1",
                      SQL_INT(change.origin), SQL_INT(change.position));
        if (!sql_next(sql, rows))
            return;
        change = change_in_row(rows);
        struct pool scratch = {0};
        const Claim *claim =
            column_message(sql, rows, 2, &enad__sharing__claim__descriptor, &scratch);
        sqlite3_reset(rows);
        writer->ledger->knows_waiting = false;
        SQL_RUN(sql, "DELETE FROM waiting_claims WHERE origin = ? AND position = ?",
                SQL_INT(change.origin), SQL_INT(change.position));
        if (claim)
            shared_imprints_take(writer, change.origin, claim, marked);
        pool_clear(&scratch);
    }
}
