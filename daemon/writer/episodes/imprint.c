#include "daemon/writer/episodes/imprint.h"

#include <inttypes.h>

#include "daemon/base/global_id.h"
#include "daemon/base/id_index.h"
#include "daemon/writer/episodes/comparison.h"
#include "daemon/writer/episodes/episodes.h"
#include "daemon/writer/episodes/revisions.h"
#include "daemon/writer/episodes/trajectories.h"
#include "daemon/writer/episodes/trajectory.h"
#include "daemon/writer/sharing/episode_marks.h"
#include "daemon/writer/sharing/shared_imprints.h"
#include "daemon/writer/sharing/site_marks.h"
#include "proto/contract.h"

/* More IDs than one run of the daemon gives out. */
static const uint64_t ID_RUN_LENGTH = (uint64_t)1 << 40;

enum {
    KEYS_PREFETCHED = 8
};

struct batch {
    struct writer *writer;
    Enad__V1__Episode **episodes;
    size_t count;
    struct pool *pool;
    uint64_t *ids;
    /* Per episode, the index of the first in the batch that it repeats, or its own. */
    size_t *originals;
    bool *is_new;
    /* The new ones, in order. If `is_prepared`, at first all of them. */
    struct new_episode *added;
    size_t added_count;
    bool is_prepared;
};

/* Compares an episode with the one it repeats: a stored one, or else `first`. */
static bool check_repeat(struct batch *batch, size_t index, uint64_t sequence,
                         const Enad__V1__Episode *first, GError **error)
{
    const Enad__V1__Episode *repeat = batch->episodes[index];
    struct pool scratch = {0};
    Enad__V1__Episode *stored = sequence ? episodes_read(batch->writer, sequence, &scratch) : NULL;
    first = sequence ? stored : first;
    const char *difference = first ? find_difference(first, repeat, &scratch) : NULL;
    int64_t original = difference && stored ? revisions_original(batch->writer, sequence) : -1;
    if (original >= 0) {
        episodes_describe_annotation(batch->writer, (uint32_t)original, &scratch, stored);
        difference = find_difference(stored, repeat, &scratch);
    }
    batch->ids[index] = first ? first->id : 0;
    pool_clear(&scratch);
    if (!difference)
        return true;
    g_autofree char *identity = *repeat->key && !g_str_equal(difference, "key")
                                    ? g_strdup_printf("key '%s'", repeat->key)
                                    : g_strdup_printf("ID %" PRIu64, repeat->id);
    return FAIL(error, CONFLICT, "episodes[%zu]: %s belongs to an episode that differs in its %s",
                index, identity, difference);
}

/* Gateways that were apart may have stored several episodes under one key. Any of them will do. */
static bool check_stored_repeat(struct batch *batch, size_t index, const GArray *stored,
                                GError **error)
{
    for (uint32_t i = 1; i < stored->len; i++)
        if (check_repeat(batch, index, g_array_index(stored, uint64_t, i), NULL, NULL))
            return true;
    return check_repeat(batch, index, g_array_index(stored, uint64_t, 0), NULL, error);
}

/* The new episodes of a batch so far, by their places in it plus 1. */
struct firsts {
    struct id_index by_id;
    struct id_index by_key_hash;
};

/* The place of the first episode with this one's ID or else its key, which may be its own. */
static size_t find_original(const struct batch *batch, struct firsts *firsts, size_t index)
{
    const Enad__V1__Episode *episode = batch->episodes[index];
    uint32_t first = episode->id ? id_index_find(&firsts->by_id, hash_wide(episode->id)) : 0;
    if (first)
        return first - 1;
    if (*episode->key) {
        uint64_t hash = hash_wide_bytes(episode->key, strlen(episode->key));
        struct id_search search = id_search_begin(&firsts->by_key_hash, hash);
        while ((first = id_search_next(&search)))
            if (g_str_equal(batch->episodes[first - 1]->key, episode->key))
                return first - 1;
        id_index_add(&firsts->by_key_hash, hash, (uint32_t)index + 1);
    }
    if (episode->id)
        id_index_add(&firsts->by_id, hash_wide(episode->id), (uint32_t)index + 1);
    return index;
}

static bool find_repeat(struct batch *batch, struct firsts *firsts, size_t index, GArray *stored,
                        GError **error)
{
    const Enad__V1__Episode *episode = batch->episodes[index];
    episodes_with_id(batch->writer, episode->id, g_array_set_size(stored, 0));
    if (stored->len == 0)
        episodes_with_key(batch->writer, episode->key, stored);
    size_t original = stored->len ? index : find_original(batch, firsts, index);
    batch->originals[index] = original;
    batch->is_new[index] = stored->len == 0 && original == index;
    batch->ids[index] = 0;
    if (stored->len)
        return check_stored_repeat(batch, index, stored, error);
    return original == index || check_repeat(batch, index, 0, batch->episodes[original], error);
}

static bool find_repeats(struct batch *batch, GError **error)
{
    struct firsts firsts = {id_index_new(0), id_index_new(batch->count)};
    g_autoptr(GArray) stored = sequences_new();
    bool agree = true;
    for (size_t i = 0; i < batch->count && agree; i++) {
        /* The keys themselves are still in the cache of the core that decoded them. */
        if (i + 2 * KEYS_PREFETCHED < batch->count)
            prefetch(batch->episodes[i + 2 * KEYS_PREFETCHED]->key);
        if (i + KEYS_PREFETCHED < batch->count)
            episodes_prefetch_key(batch->writer, batch->episodes[i + KEYS_PREFETCHED]->key);
        agree = find_repeat(batch, &firsts, i, stored, error);
    }
    id_index_clear(&firsts.by_id);
    id_index_clear(&firsts.by_key_hash);
    return agree;
}

static bool check_poses(const struct batch *batch, GError **error)
{
    size_t trajectories = batch->writer->working.fingerprints.count;
    for (size_t i = 0; i < batch->count; i++) {
        trajectories += batch->episodes[i]->n_poses > 0;
        for (size_t pose = 0; pose < batch->episodes[i]->n_poses; pose++) {
            if (!space_check_pose(batch->writer->working.site.space, "the pose",
                                  batch->episodes[i]->poses[pose], error)) {
                g_prefix_error(error, "episodes[%zu]: ", i);
                return false;
            }
        }
    }
    return trajectories <= STABLE_ARRAY_CAPACITY ||
           FAIL(error, LIMIT_EXCEEDED, "a database holds at most %d trajectories",
                STABLE_ARRAY_CAPACITY);
}

/* Fails, with the catalog as it was, if the batch would overfill it. */
static bool make_rows(struct batch *batch, GError **error)
{
    struct catalog *catalog = batch->writer->working.catalog;
    struct catalog_sizes before = catalog_sizes(catalog);
    if (!batch->is_prepared)
        batch->added = POOL_ARRAY(batch->pool, struct new_episode, batch->count);
    int64_t now_us = g_get_real_time();
    for (size_t i = 0; i < batch->count; i++) {
        const Enad__V1__Episode *episode = batch->episodes[i];
        if (!batch->is_new[i])
            continue;
        struct new_episode *added = &batch->added[batch->added_count++];
        *added = batch->is_prepared ? batch->added[i] : (struct new_episode){.episode = episode};
        new_episode_register(added, catalog, batch->pool);
        added->row.header.of[COLUMN_START] =
            episode->start_time_us ? episode->start_time_us : now_us;
        if ((episode->n_poses && !trajectory_to_row(batch->writer->working.site.space, episode,
                                                    batch->pool, &added->row, error)) ||
            !catalog_check_limits(catalog, error)) {
            g_prefix_error(error, "episodes[%zu]: ", i);
            catalog_truncate(catalog, before);
            return false;
        }
    }
    return true;
}

static void insert_rows(struct batch *batch)
{
    struct writer *writer = batch->writer;
    /* An ID that the client brings must not lie ahead of ours. */
    for (size_t i = 0; i < batch->count; i++)
        if (batch->episodes[i]->id - writer->next_episode_id < ID_RUN_LENGTH)
            writer->next_episode_id = global_id_draw();

    struct new_episode *added = batch->added;
    for (size_t i = 0; i < batch->count; i++) {
        const Enad__V1__Episode *episode = batch->episodes[i];
        if (!batch->is_new[i]) {
            batch->ids[i] = batch->ids[batch->originals[i]];
            continue;
        }
        batch->ids[i] = episode->id ? episode->id : writer->next_episode_id++;
        int64_t *header = added++->row.header.of;
        header[COLUMN_ID] = (int64_t)batch->ids[i];
        header[COLUMN_SEQUENCE] = (int64_t)++writer->working.version.imprints;
        if (episode->n_poses)
            trajectories_insert(writer, writer->working.version.imprints, episode);
    }
    episodes_insert(writer, batch->added, batch->added_count);
    writer->working.version.number++;
}

/* Call after insert_rows. */
static void share(const struct batch *batch, uint64_t last_sequence, uint32_t first_code)
{
    site_marks_add_codes(batch->writer, first_code);
    g_autoptr(GArray) marked = sequences_new();
    for (size_t i = 0; i < batch->count; i++)
        if (batch->is_new[i] &&
            shared_imprints_add(batch->writer, ++last_sequence, batch->episodes[i], batch->ids[i]))
            g_array_append_val(marked, last_sequence);
    episode_marks_retag(batch->writer, marked);
}

uint64_t imprint_copy(struct writer *writer, Enad__V1__Episode *episode, GError **error)
{
    struct pool scratch = {0};
    struct batch batch = {
        writer, &episode, 1, &scratch, &(uint64_t){0}, &(size_t){0}, .is_new = &(bool){true}};
    bool fits = check_poses(&batch, error) && make_rows(&batch, error);
    if (fits)
        insert_rows(&batch);
    pool_clear(&scratch);
    return fits ? writer->working.version.imprints : 0;
}

bool imprint_batch(struct writer *writer, const Enad__V1__ImprintRequest *request,
                   struct head_start *head_start, struct pool *pool,
                   Enad__V1__ImprintResponse *response, GError **error)
{
    size_t count = request->n_episodes;
    struct batch batch = {
        .writer = writer,
        .episodes = request->episodes,
        .count = count,
        .pool = pool,
        .ids = POOL_ARRAY(pool, uint64_t, count),
        .originals = POOL_ARRAY(pool, size_t, count),
        .is_new = POOL_ARRAY(pool, bool, count),
        .added = head_start ? head_start->episodes : NULL,
        .is_prepared =
            head_start && head_start->truncations == catalog_truncations(writer->working.catalog),
    };
    if (!check_poses(&batch, error) || !find_repeats(&batch, error))
        return false;
    response->episode_ids = batch.ids;
    response->n_episode_ids = count;
    for (size_t i = 0; i < count; i++)
        response->added += batch.is_new[i];
    if (request->dry_run || response->added == 0)
        return true;
    uint32_t first_code = catalog_sizes(writer->working.catalog).of[TABLE_CODES];
    if (!make_rows(&batch, error))
        return false;
    insert_rows(&batch);
    if (writer->ledger)
        share(&batch, writer->working.version.imprints - response->added, first_code);
    return true;
}
