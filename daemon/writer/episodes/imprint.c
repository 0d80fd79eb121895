#include "daemon/writer/episodes/imprint.h"

#include <inttypes.h>

#include "daemon/base/global_id.h"
#include "daemon/base/hash.h"
#include "daemon/memory/codes.h"
#include "daemon/site/places.h"
#include "daemon/writer/episodes/comparison.h"
#include "daemon/writer/episodes/episodes.h"
#include "daemon/writer/episodes/imports.h"
#include "daemon/writer/episodes/trajectories.h"
#include "daemon/writer/site/present_names.h"
#include "proto/contract.h"

/* More IDs than one run of the daemon gives out. */
static const uint64_t ID_RUN_LENGTH = (uint64_t)1 << 40;

struct batch {
    struct writer *writer;
    Enad__V1__Episode **episodes;
    size_t count;
    struct pool *pool;
    uint64_t *ids;
    /* Per episode, the index of the first in the batch that it repeats, or its own. */
    size_t *originals;
    bool *is_new;
    /* Those of the new ones are filled in. */
    struct episode_row *rows;
    /* They come from another gateway, with keys for their nodes. */
    bool has_keys;
};

/* Compares an episode with the one it repeats: a stored one, or else `first`. */
static bool check_repeat(struct batch *batch, size_t index, uint64_t sequence,
                         const Enad__V1__Episode *first, GError **error)
{
    const Enad__V1__Episode *repeat = batch->episodes[index];
    struct pool scratch = {0};
    Enad__V1__Episode *stored = sequence ? episodes_read(batch->writer, sequence, &scratch) : NULL;
    first = sequence ? stored : first;
    const char *difference = first ? comparison_find_difference(first, repeat, &scratch) : NULL;
    int64_t original =
        difference && stored ? revision_table_original(&batch->writer->sql, sequence) : -1;
    if (original >= 0) {
        episodes_describe_annotation(batch->writer, (uint32_t)original, &scratch, stored);
        difference = comparison_find_difference(stored, repeat, &scratch);
    }
    /* An export has the present names. */
    if (difference && stored && batch->writer->memory->topology->canonical_moves) {
        present_names_apply(batch->writer, stored);
        difference = comparison_find_difference(stored, repeat, &scratch) ? difference : NULL;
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
    GHashTable *by_id;
    GHashTable *by_key;
};

/* The place of the first episode with this one's ID or else its key, which may be its own. */
static size_t find_original(const struct batch *batch, struct firsts *firsts, size_t index)
{
    const Enad__V1__Episode *episode = batch->episodes[index];
    void *id = GSIZE_TO_POINTER(episode->id);
    void *first = g_hash_table_lookup(firsts->by_id, id);
    first = first ? first : g_hash_table_lookup(firsts->by_key, episode->key);
    if (first)
        return GPOINTER_TO_SIZE(first) - 1;
    if (*episode->key)
        g_hash_table_insert(firsts->by_key, episode->key, GSIZE_TO_POINTER(index + 1));
    if (episode->id)
        g_hash_table_insert(firsts->by_id, id, GSIZE_TO_POINTER(index + 1));
    return index;
}

static bool find_repeat(struct batch *batch, struct firsts *firsts, size_t index, GArray *stored,
                        GError **error)
{
    const Enad__V1__Episode *episode = batch->episodes[index];
    episode_table_with_id(&batch->writer->sql, episode->id, g_array_set_size(stored, 0));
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
    struct firsts firsts = {g_hash_table_new(hash_number, NULL),
                            g_hash_table_new(hash_text, g_str_equal)};
    g_autoptr(GArray) stored = sequences_new();
    bool agree = true;
    for (size_t i = 0; i < batch->count && agree; i++)
        agree = find_repeat(batch, &firsts, i, stored, error);
    g_hash_table_unref(firsts.by_id);
    g_hash_table_unref(firsts.by_key);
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

static uint32_t *add_names(struct batch *batch, enum table table, char *const *names, size_t count)
{
    uint32_t *ids = POOL_ARRAY(batch->pool, uint32_t, count);
    const struct working_copy *working = &batch->writer->working;
    bool needs_keys = table == TABLE_NODES && !batch->has_keys;
    for (size_t i = 0; i < count; i++)
        ids[i] = catalog_add_name(working->catalog, table,
                                  needs_keys ? places_key(&working->site, names[i]) : names[i]);
    return ids;
}

/* Adds to the catalog what it lacks, except for the moves. */
static bool make_row(struct batch *batch, const Enad__V1__Episode *episode, struct episode_row *row,
                     GError **error)
{
    struct working_copy *working = &batch->writer->working;
    uint32_t *tags = add_names(batch, TABLE_TAGS, episode->tags, episode->n_tags);
    uint32_t *nodes = add_names(batch, TABLE_NODES, episode->nodes, episode->n_nodes);
    uint32_t *labels = add_names(batch, TABLE_LABELS, episode->actions, episode->n_actions);
    *row = (struct episode_row){
        .nodes = {nodes, (uint32_t)episode->n_nodes},
        .labels = {labels, (uint32_t)episode->n_actions},
        .microseconds = comparison_microseconds(episode, batch->pool),
    };
    row->header.of[COLUMN_ANNOTATION] =
        catalog_add_annotation(working->catalog, ids_make_set(tags, episode->n_tags),
                               episode->rated_case ? episode->rating : NAN);
    for (size_t i = 0; i < episode->n_codes; i++)
        code_register(working->catalog, nodes[i],
                      (struct ids){episode->codes[i]->bits, (uint32_t)episode->codes[i]->n_bits});
    return (!episode->n_poses ||
            trajectories_trace(working->site.space, episode, batch->pool, row, error)) &&
           catalog_check_limits(working->catalog, error);
}

/* Fails, with the catalog as it was, if the batch would overfill it. */
static bool make_rows(struct batch *batch, GError **error)
{
    struct catalog *catalog = batch->writer->working.catalog;
    struct catalog_sizes before = catalog_sizes(catalog);
    batch->rows = POOL_ARRAY(batch->pool, struct episode_row, batch->count);
    for (size_t i = 0; i < batch->count; i++) {
        if (batch->is_new[i] && !make_row(batch, batch->episodes[i], &batch->rows[i], error)) {
            g_prefix_error(error, "episodes[%zu]: ", i);
            catalog_truncate(catalog, before);
            return false;
        }
    }
    return true;
}

/* Without `clocks`, another gateway has judged the episode. */
static void date_row(struct clocks *clocks, const Enad__V1__Episode *episode, int64_t *header)
{
    int64_t stated_us = episode->start_time_us || !clocks ? episode->start_time_us : clocks->own_us;
    int64_t believed_us =
        clocks ? clocks_believe(clocks, episode, stated_us) : episode->believed_start_time_us;
    header[COLUMN_START] = believed_us ? believed_us : stated_us;
    header[COLUMN_CLOCK_ERROR] = stated_us - header[COLUMN_START];
}

static void insert_rows(struct batch *batch, struct clocks *clocks)
{
    struct writer *writer = batch->writer;
    /* An ID that the client brings must not lie ahead of ours. */
    for (size_t i = 0; i < batch->count; i++)
        if (batch->episodes[i]->id - writer->episodes->next_id < ID_RUN_LENGTH)
            writer->episodes->next_id = global_id_draw();

    for (size_t i = 0; i < batch->count; i++) {
        const Enad__V1__Episode *episode = batch->episodes[i];
        if (!batch->is_new[i]) {
            batch->ids[i] = batch->ids[batch->originals[i]];
            continue;
        }
        batch->ids[i] = episode->id ? episode->id : writer->episodes->next_id++;
        int64_t *header = batch->rows[i].header.of;
        date_row(clocks, episode, header);
        header[COLUMN_ID] = (int64_t)batch->ids[i];
        header[COLUMN_SEQUENCE] = (int64_t)++writer->working.version.imprints;
        if (episode->n_poses)
            trajectories_insert(writer, writer->working.version.imprints, episode);
        episodes_insert(writer, &batch->rows[i], episode);
    }
    writer->working.version.number++;
}

/* `sequence` and `code` are the first that the batch may have added. */
static void announce(const struct batch *batch, uint64_t sequence, uint32_t code)
{
    struct writer *writer = batch->writer;
    for (; code < catalog_sizes(writer->working.catalog).of[TABLE_CODES]; code++)
        writer_announce(writer, (struct edit){EDIT_CODE, .id = code});
    for (size_t i = 0; i < batch->count; i++)
        if (batch->is_new[i])
            writer_announce(writer,
                            (struct edit){EDIT_IMPRINT, .sequence = sequence++, .id = batch->ids[i],
                                          .episode = batch->episodes[i]});
}

static void skip_forgotten(struct batch *batch, Enad__V1__ImprintResponse *response)
{
    for (size_t i = 0; i < batch->count; i++) {
        if (!batch->is_new[i] || !imports_is_forgotten(batch->writer, batch->episodes[i]))
            continue;
        batch->is_new[i] = false;
        if (!response->skipped)
            response->skipped = NEW_MESSAGE(batch->pool, Skipped, skipped);
        response->skipped->episodes++;
        response->skipped->steps += episode_step_count(batch->episodes[i]);
    }
}

uint64_t imprint_copy(struct writer *writer, Enad__V1__Episode *episode, GError **error)
{
    struct pool scratch = {0};
    struct batch batch = {writer,
                          &episode,
                          1,
                          &scratch,
                          &(uint64_t){0},
                          &(size_t){0},
                          .is_new = &(bool){true},
                          .has_keys = true};
    bool fits = check_poses(&batch, error) && make_rows(&batch, error);
    if (fits)
        insert_rows(&batch, NULL);
    pool_clear(&scratch);
    return fits ? writer->working.version.imprints : 0;
}

bool imprint_batch(struct writer *writer, const Enad__V1__ImprintRequest *request,
                   struct pool *pool, Enad__V1__ImprintResponse *response, GError **error)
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
    };
    if (!check_poses(&batch, error) || !find_repeats(&batch, error))
        return false;
    if (request->skip_forgotten && !forgotten_table_is_empty(&writer->sql))
        skip_forgotten(&batch, response);
    response->episode_ids = batch.ids;
    response->n_episode_ids = count;
    for (size_t i = 0; i < count; i++)
        response->added += batch.is_new[i];
    if (request->dry_run || response->added == 0)
        return true;
    uint32_t first_code = catalog_sizes(writer->working.catalog).of[TABLE_CODES];
    if (!make_rows(&batch, error))
        return false;
    struct clocks clocks = clocks_begin(writer);
    insert_rows(&batch, &clocks);
    clocks_end(&clocks);
    uint64_t first = writer->working.version.imprints - response->added + 1;
    const Enad__V1__UnfinishedLine *line = request->unfinished_line;
    for (uint32_t i = 0; line && i < response->added; i++)
        unfinished_table_insert(&writer->sql, first + i, line->log_bytes, line->digest);
    announce(&batch, first, first_code);
    return true;
}
