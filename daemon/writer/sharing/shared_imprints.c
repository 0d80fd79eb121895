#include "daemon/writer/sharing/shared_imprints.h"

#include <inttypes.h>

#include "daemon/base/global_id.h"
#include "daemon/writer/episodes/comparison.h"
#include "daemon/writer/episodes/episodes.h"
#include "daemon/writer/episodes/imprint.h"
#include "daemon/writer/episodes/removal.h"
#include "proto/contract.h"
#include "storage/checksum.h"

enum {
    CONFLICTS_LOGGED = 100
};

bool shared_imprints_add(struct writer *writer, uint64_t sequence, const Enad__V1__Episode *episode,
                         uint64_t id)
{
    /* Whoever imprints an episode where it is known to be forgotten means a new one. */
    uint64_t digest = comparison_digest(episode, id);
    enum episode_marking marking;
    while ((marking = mark_table_marking(&writer->sql, digest, NULL)) == EPISODE_FORGOTTEN)
        digest = checksum(&digest, sizeof(digest), 0) | 1;
    imprint_table_insert(&writer->sql, ledger_next(writer->ledger, LANE_MEMORY), sequence, digest);
    return marking == EPISODE_RETAGGED;
}

void shared_imprints_drop(struct writer *writer, uint64_t sequence)
{
    ledger_note_all_stale(writer->ledger, imprint_table_delete(&writer->sql, sequence));
}

void shared_imprints_forget(struct writer *writer, uint64_t sequence, struct forgotten_run run)
{
    marks_add(writer, MARK_OF(FORGOTTEN, .forgotten = true,
                              .digest = imprint_table_digest(&writer->sql, sequence),
                              .episode_id = episode_table_id(&writer->sql, sequence),
                              .run_identity = run.identity, .run_steps = run.steps,
                              .run_digest = run.digest, .forgotten_steps = run.dated));
    shared_imprints_drop(writer, sequence);
}

void shared_imprints_forget_waiting(struct writer *writer)
{
    for (uint64_t digest; (digest = waiting_table_any_digest(&writer->sql));)
        marks_add(writer, MARK_OF(FORGOTTEN, .forgotten = true, .digest = digest));
}

static uint64_t pick(struct writer *writer, const GArray *sequences, uint64_t digest)
{
    for (uint32_t i = 0; i < sequences->len; i++)
        if (imprint_table_digest(&writer->sql, g_array_index(sequences, uint64_t, i)) == digest)
            return g_array_index(sequences, uint64_t, i);
    return 0;
}

uint64_t shared_imprints_find(struct writer *writer, uint64_t digest, uint64_t id, const char *key)
{
    g_autoptr(GArray) found = sequences_new();
    episode_table_with_id(&writer->sql, id, found);
    episodes_with_key(writer, key, found);
    return pick(writer, found, digest);
}

static void copy_names(char **names, size_t count, struct pool *pool)
{
    for (size_t i = 0; i < count; i++)
        names[i] = pool_strdup(pool, names[i]);
}

SharedImprint *shared_imprints_read(struct writer *writer, uint64_t sequence, uint64_t digest,
                                    struct pool *pool)
{
    SharedImprint *imprint = pool_message(pool, &enad__sharing__shared_imprint__descriptor);
    imprint->digest = digest;
    imprint->judged = true;
    imprint->episode = episodes_read(writer, sequence, pool);
    if (!imprint->episode)
        return NULL;
    imprint->episode->n_codes = 0;
    int64_t original = revision_table_original(&writer->sql, sequence);
    if (original >= 0)
        episodes_describe_annotation(writer, (uint32_t)original, pool, imprint->episode);
    /* The record leaves this thread, and may outlive the catalog. */
    copy_names(imprint->episode->nodes, imprint->episode->n_nodes, pool);
    copy_names(imprint->episode->actions, imprint->episode->n_actions, pool);
    copy_names(imprint->episode->tags, imprint->episode->n_tags, pool);
    g_autoptr(GArray) ids = g_array_new(false, false, sizeof(uint64_t));
    former_id_table_list(&writer->sql, sequence, MAX_LIST_ENTRIES, ids);
    imprint->former_ids = pool_copy_array(pool, ids);
    imprint->n_former_ids = ids->len;
    return imprint;
}

static void set_aside(struct writer *writer, struct change change, const SharedImprint *imprint)
{
    SharedImprint placed = *imprint;
    placed.position = change.position;
    writer->ledger->knows_waiting = false;
    waiting_table_insert(&writer->sql, change.origin, &placed);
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
static bool is_preferred(const SharedImprint *imprint, const SharedImprint *other,
                         struct pool *pool)
{
    const Enad__V1__Episode *a = imprint->episode;
    const Enad__V1__Episode *b = other->episode;
    uint64_t spare = spare_id(imprint->digest);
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

/* Returns the sequence number, or 0. */
static uint64_t store_episode(struct writer *writer, const SharedImprint *imprint, bool id_is_taken,
                              GError **error)
{
    Enad__V1__Episode episode = *imprint->episode;
    if (!imprint->judged)
        episode.believed_start_time_us = clocks_believe_unjudged(episode.start_time_us);
    if (id_is_taken) {
        episode.id = spare_id(imprint->digest);
        if (episode_table_find_id(&writer->sql, episode.id))
            return FAIL(error, CONFLICT, "an episode's ID is another's, and so is its spare one");
    }
    uint64_t sequence = imprint_copy(writer, &episode, error);
    if (sequence && id_is_taken) {
        note_conflict(writer->ledger, imprint->episode, "has another's ID, and gets a new one");
        former_id_table_insert(&writer->sql, sequence, imprint->episode->id);
        imprint_table_insert(&writer->sql, ledger_next(writer->ledger, LANE_MEMORY), sequence,
                             imprint->digest);
    }
    return sequence;
}

static uint64_t replace_episode(struct writer *writer, uint64_t old, const SharedImprint *stored,
                                const SharedImprint *imprint)
{
    struct sql *sql = &writer->sql;
    removal_add(writer, &old, 1);
    g_autoptr(GError) error = NULL;
    uint64_t sequence = store_episode(
        writer, imprint, episode_table_find_id(&writer->sql, imprint->episode->id), &error);
    if (!sequence) {
        ledger_refuse(writer->ledger, error->message);
        sequence = store_episode(writer, stored, false, NULL);
    }
    if (!sequence)
        sql_damaged(sql, "an episode cannot be stored again");
    imprint_table_move(sql, old, sequence);
    former_id_table_insert(sql, sequence, stored->episode->id);
    return sequence;
}

/* Returns the sequence number of the copy that is kept. */
static uint64_t merge_copies(struct writer *writer, uint64_t sequence, const SharedImprint *imprint)
{
    struct pool scratch = {0};
    const SharedImprint *stored = shared_imprints_read(writer, sequence, imprint->digest, &scratch);
    if (stored && !comparison_same_annotation(stored->episode, imprint->episode))
        note_conflict(writer->ledger, imprint->episode,
                      "was imprinted twice with different tags or ratings: one copy's are kept");
    if (stored && is_preferred(imprint, stored, &scratch))
        sequence = replace_episode(writer, sequence, stored, imprint);
    former_id_table_insert(&writer->sql, sequence, imprint->episode->id);
    pool_clear(&scratch);
    return sequence;
}

/* Returns the episode's sequence number, or 0. */
static uint64_t place(struct writer *writer, const SharedImprint *imprint, GError **error)
{
    const Enad__V1__Episode *episode = imprint->episode;
    g_autoptr(GArray) found = sequences_new();
    episode_table_with_id(&writer->sql, episode->id, found);
    uint32_t by_id = found->len;
    episodes_with_key(writer, episode->key, found);
    bool key_is_taken = found->len > by_id;
    for (size_t i = 0; i < imprint->n_former_ids; i++)
        episode_table_with_id(&writer->sql, imprint->former_ids[i], found);
    uint64_t copy = pick(writer, found, imprint->digest);
    if (copy)
        return merge_copies(writer, copy, imprint);
    uint64_t sequence = store_episode(
        writer, imprint, by_id && episode_table_find_id(&writer->sql, episode->id), error);
    if (sequence && key_is_taken)
        note_conflict(writer->ledger, episode, "shares it with another episode: both are kept");
    return sequence;
}

void shared_imprints_take(struct writer *writer, uint64_t origin, const SharedImprint *imprint,
                          GArray *marked)
{
    struct sql *sql = &writer->sql;
    struct stream *source = writer->ledger->source;
    struct change change = {origin, imprint->position};
    struct change forgetting;
    enum episode_marking marking = mark_table_marking(sql, imprint->digest, &forgetting);
    if (marking == EPISODE_FORGOTTEN) {
        /* Whoever brings the forgetting to a stream clears it out. */
        if (source && spans_overlap(&source->owed, span_of(forgetting)))
            ledger_note_stale_in(source, change);
        return;
    }
    g_autoptr(GError) error = NULL;
    uint64_t sequence = place(writer, imprint, &error);
    if (!sequence && imprint->episode->n_poses)
        set_aside(writer, change, imprint);
    else if (error)
        ledger_refuse(writer->ledger, error->message);
    if (!sequence)
        return;
    imprint_table_insert(sql, change, sequence, imprint->digest);
    clocks_note_shared(writer, imprint->episode);
    for (size_t i = 0; i < imprint->n_former_ids; i++)
        former_id_table_insert(sql, sequence, imprint->former_ids[i]);
    if (marking == EPISODE_RETAGGED)
        g_array_append_val(marked, sequence);
}

void shared_imprints_set_trajectories_aside(struct writer *writer)
{
    struct sql *sql = &writer->sql;
    g_autoptr(GArray) sequences = sequences_new();
    trajectory_table_list(sql, sequences);
    for (uint32_t i = 0; i < sequences->len; i++) {
        uint64_t sequence = g_array_index(sequences, uint64_t, i);
        struct pool scratch = {0};
        const SharedImprint *imprint = shared_imprints_read(
            writer, sequence, imprint_table_digest(&writer->sql, sequence), &scratch);
        g_autoptr(GArray) changes = imprint_table_delete(sql, sequence);
        for (uint32_t j = 0; imprint && j < changes->len; j++)
            set_aside(writer, g_array_index(changes, struct change, j), imprint);
        pool_clear(&scratch);
    }
    if (sequences->len)
        removal_add(writer, (const uint64_t *)sequences->data, sequences->len);
}

void shared_imprints_take_waiting(struct writer *writer, GArray *marked)
{
    struct pool scratch = {0};
    struct change change = {0};
    const SharedImprint *imprint;
    while ((imprint = waiting_table_take_next(&writer->sql, &change, pool_allocator(&scratch)))) {
        writer->ledger->knows_waiting = false;
        shared_imprints_take(writer, change.origin, imprint, marked);
        pool_clear(&scratch);
    }
    pool_clear(&scratch);
}
