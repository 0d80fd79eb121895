#include "daemon/base/id_index.h"
#include "daemon/writer/episodes/comparison.h"
#include "daemon/writer/episodes/episodes.h"
#include "daemon/writer/episodes/imprint.h"
#include "daemon/writer/episodes/key_index.h"
#include "daemon/writer/episodes/stored_w.h"
#include "daemon/writer/sharing/spans.h"
#include "tests/unit/sample.h"
#include "tests/unit/suite.h"

static char *path;
static struct writer writer;
static struct pool pool;

static void open_database(void)
{
    ck_assert(writer_open(&writer, path, 100, NULL));
}

static void set_up(void)
{
    path = sample_database_path();
    open_database();
}

static void tear_down(void)
{
    writer_close(&writer);
    sample_remove_database(path);
    pool_clear(&pool);
}

/* Returns the IDs, or NULL if the commit failed. */
static uint64_t *commit_request(const Enad__V1__ImprintRequest *request)
{
    Enad__V1__ImprintResponse response = ENAD__V1__IMPRINT_RESPONSE__INIT;
    transaction_begin(&writer);
    ck_assert(imprint_batch(&writer, request, &pool, &response, NULL));
    return transaction_commit(&writer, NULL) ? response.episode_ids : NULL;
}

/* Returns the ID, or 0 if the commit failed. */
static uint64_t commit_episode(const char *key, const char *nodes)
{
    uint64_t *ids = commit_request(sample_imprint_request(&pool, key, nodes));
    return ids ? ids[0] : 0;
}

static void assert_stored(uint64_t id, const Enad__V1__Episode *episode)
{
    Enad__V1__Episode *stored = episodes_read(&writer, episodes_find_id(&writer, id), &pool);
    ck_assert_pstr_eq(comparison_find_difference(stored, episode, &pool), NULL);
}

static char **random_names(GRand *random, size_t count, int kinds, bool may_be_empty)
{
    char **names = POOL_ARRAY(&pool, char *, count);
    for (size_t i = 0; i < count; i++) {
        int kind = g_rand_int_range(random, 0, kinds);
        names[i] = may_be_empty && kind == 0 ? "" : pool_printf(&pool, "n%d", kind);
    }
    return names;
}

/* With pauses, named and unnamed actions, and timed and untimed steps. */
static Enad__V1__Episode *random_episode(GRand *random, int kinds)
{
    Enad__V1__Episode *episode = NEW_MESSAGE(&pool, Episode, episode);
    size_t steps = (size_t)g_rand_int_range(random, 0, 5);
    episode->n_nodes = steps + 1;
    episode->nodes = random_names(random, episode->n_nodes, kinds, false);
    episode->n_actions = g_rand_boolean(random) ? steps : 0;
    episode->actions = random_names(random, episode->n_actions, 3, true);
    episode->ends_unknown =
        episode->n_actions && *episode->actions[steps - 1] && g_rand_boolean(random);
    episode->n_nodes -= episode->ends_unknown;
    episode->n_tags = (size_t)g_rand_int_range(random, 0, 3);
    episode->tags = random_names(random, episode->n_tags, kinds, false);
    episode->n_seconds = g_rand_boolean(random) ? steps : 0;
    episode->seconds = POOL_ARRAY(&pool, double, steps);
    episode->untimed_steps = POOL_ARRAY(&pool, uint32_t, steps);
    for (uint32_t step = 0; step < episode->n_seconds; step++) {
        episode->seconds[step] = g_rand_double_range(random, 0, 200);
        if (g_rand_int_range(random, 0, 4) == 0)
            episode->untimed_steps[episode->n_untimed_steps++] = step;
    }
    return episode;
}

START_TEST(episodes_read_back_the_same_and_rebuild_the_same_w)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(_i);

    for (int round = 0; round < 30; round++) {
        Enad__V1__ImprintRequest request = ENAD__V1__IMPRINT_REQUEST__INIT;
        request.n_episodes = (size_t)g_rand_int_range(random, 1, 70);
        request.episodes = POOL_ARRAY(&pool, Enad__V1__Episode *, request.n_episodes);
        for (size_t i = 0; i < request.n_episodes; i++) {
            request.episodes[i] = random_episode(random, 2 + round / 2);
            request.episodes[i]->key = pool_printf(&pool, "%d %zu", round, i);
            if (i && g_rand_int_range(random, 0, 8) == 0)
                request.episodes[i] = request.episodes[g_rand_int_range(random, 0, (int)i)];
        }
        uint64_t *ids = commit_request(&request);
        for (size_t i = 0; i < request.n_episodes; i++)
            assert_stored(ids[i], request.episodes[i]);
    }

    for (uint32_t i = 0; i < writer.working.segments->len; i++) {
        const struct segment *segment = writer.working.segments->pdata[i];
        g_autoptr(GPtrArray) rebuilt = episodes_rebuild(&writer, segment);
        ck_assert(g_bytes_equal(((struct segment *)rebuilt->pdata[0])->bytes, segment->bytes));
    }
}

START_TEST(a_failed_commit_leaves_memory_and_file_as_they_were)
{
    uint64_t first = commit_episode("one", "A B");
    g_autoptr(GString) long_walk = g_string_new("A");
    for (int i = 0; i < 5000; i++)
        g_string_append_printf(long_walk, " lost%d", i);
    sql_script(&writer.sql, "PRAGMA max_page_count = 1");
    ck_assert_uint_eq(commit_episode("two", long_walk->str), 0);
    ck_assert_uint_eq(catalog_find(writer.working.catalog, TABLE_NODES, "lost0"), 0);

    sql_script(&writer.sql, "PRAGMA max_page_count = 100000");
    ck_assert_uint_ne(commit_episode("two", "B C"), 0);
    writer_close(&writer);
    open_database();
    ck_assert_uint_eq(writer.memory->episode_count, 2);
    ck_assert_uint_eq(writer.memory->topology->nodes_in_use, 3);
    ck_assert_uint_eq(commit_episode("one", "A B"), first);
}

START_TEST(a_start_replays_only_what_the_stored_w_lacks)
{
    for (int i = 0; i < 20; i++) {
        commit_episode("", "A B C");
        if (i % 3 == 0 && i < 15)
            ck_assert(stored_w_save(&writer, true, NULL));
    }
    writer_close(&writer);
    open_database();
    ck_assert_uint_eq(writer.episodes->replayed, 7);
    ck_assert_uint_eq(writer.memory->episode_count, 20);
    ck_assert_uint_eq(writer.memory->step_count, 40);
}

START_TEST(spans_agree_with_a_flag_per_change)
{
    enum {
        ORIGINS = 3,
        POSITIONS = 40
    };
    g_autoptr(GRand) random = g_rand_new_with_seed(_i);
    bool has[ORIGINS][POSITIONS + 1] = {0};
    uint64_t count = 0;
    struct spans spans = spans_new();
    for (int round = 0; round < 500; round++) {
        int first = g_rand_int_range(random, 1, POSITIONS - 8);
        struct span span = {g_rand_int_range(random, 0, ORIGINS), first,
                            first + g_rand_int_range(random, 0, 8)};
        bool *flags = has[span.origin];
        size_t length = span.last - span.first + 1;
        ck_assert(spans_overlap(&spans, span) == (memchr(flags + first, true, length) != NULL));
        const bool *missing = memchr(flags + first, false, length);
        struct span gap;
        ck_assert(spans_find_gap(&spans, span, &gap) == (missing != NULL));
        if (missing) {
            ck_assert_ptr_eq(flags + gap.first, missing);
            ck_assert_ptr_null(memchr(missing, true, gap.last - gap.first + 1));
            ck_assert(gap.last == span.last || flags[gap.last + 1]);
        }
        bool adds = g_rand_boolean(random);
        (adds ? spans_add : spans_remove)(&spans, span);
        for (uint64_t position = span.first; position <= span.last; position++) {
            count += (uint64_t)(adds - flags[position]);
            flags[position] = adds;
        }
        ck_assert_uint_eq(spans_count(&spans), count);
    }
    spans_save(&spans, &writer.sql, (struct span_set){0, "held"});
    struct spans loaded = spans_new();
    spans_load(&loaded, &writer.sql, (struct span_set){0, "held"});
    ck_assert_uint_eq(loaded.runs->len, spans.runs->len);
    ck_assert_mem_eq(loaded.runs->data, spans.runs->data, spans.runs->len * sizeof(struct span));
    spans_clear(&loaded);
    spans_clear(&spans);
}

/* A failed commit leaves an entry behind, whose sequence number the next episode gets. */
START_TEST(keys_are_found_past_entries_of_the_index_that_are_out_of_date)
{
    transaction_begin(&writer);
    Enad__V1__ImprintResponse response = ENAD__V1__IMPRINT_RESPONSE__INIT;
    ck_assert(
        imprint_batch(&writer, sample_imprint_request(&pool, "k", "A"), &pool, &response, NULL));
    sql_damaged(&writer.sql, "for the test");
    ck_assert(!transaction_commit(&writer, NULL));
    uint64_t other = commit_episode("other", "B");
    uint64_t id = commit_episode("k", "C");
    ck_assert_uint_ne(id, other);
    ck_assert_uint_eq(commit_episode("k", "C"), id);
    ck_assert_uint_eq(writer.memory->episode_count, 2);
}

static bool is_below(const void *bound, uint32_t id)
{
    return id < *(const uint32_t *)bound;
}

START_TEST(the_id_index_agrees_with_a_list_through_collisions_growth_and_truncation)
{
    enum {
        HASHES = 500,
        MAX_IDS = 4000
    };
    g_autoptr(GRand) random = g_rand_new_with_seed(_i);
    static uint64_t hashes[MAX_IDS];
    uint32_t bound = 1;
    struct id_index index = id_index_new(0);
    for (int round = 0; round < 20; round++) {
        for (uint32_t end = g_rand_int_range(random, (int)bound, MAX_IDS); bound < end; bound++) {
            /* They crowd the end of the slots, whatever their number. */
            hashes[bound] = -(uint64_t)g_rand_int_range(random, 0, HASHES);
            id_index_add(&index, hashes[bound], bound);
        }
        bound = g_rand_int_range(random, 1, (int)bound + 1);
        struct id_index all = index;
        index = id_index_select(&all, is_below, &bound);
        id_index_clear(&all);
        uint32_t found = 0;
        uint32_t wrong = 0;
        bool seen[MAX_IDS] = {0};
        for (uint64_t i = 0; i <= HASHES; i++) {
            struct id_search search = id_search_begin(&index, -i);
            for (uint32_t id; (id = id_search_next(&search)); found++) {
                wrong += id >= bound || hashes[id] != -i || seen[id];
                seen[id] = true;
            }
        }
        ck_assert_uint_eq(wrong, 0);
        ck_assert_uint_eq(found, bound - 1);
    }
    id_index_clear(&index);
}

START_TEST(the_key_index_finds_all_through_growth_collisions_and_long_sequence_numbers)
{
    enum {
        COUNT = 20000
    };
    const uint64_t first = ((uint64_t)1 << 32) - COUNT / 2;
    g_autoptr(GPtrArray) no_segments = g_ptr_array_new();
    struct key_index *index = key_index_new(no_segments);
    for (uint32_t i = 0; i < COUNT; i++)
        key_index_add(index, UINT32_MAX - i / 2 * 2654435761U, first + i);
    g_autoptr(GArray) found = sequences_new();
    for (uint32_t i = 0; i < COUNT; i++) {
        key_index_find(index, UINT32_MAX - i / 2 * 2654435761U, first + COUNT,
                       g_array_set_size(found, 0));
        sequences_make_set(found);
        ck_assert_uint_le(found->len, 4);
        ck_assert_uint_eq(g_array_index(found, uint64_t, found->len - 2 + i % 2), first + i);
    }
    key_index_free(index);
}

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_test(tests, keys_are_found_past_entries_of_the_index_that_are_out_of_date);
    tcase_add_test(tests, a_failed_commit_leaves_memory_and_file_as_they_were);
    tcase_add_test(tests, a_start_replays_only_what_the_stored_w_lacks);
    tcase_add_loop_test(tests, episodes_read_back_the_same_and_rebuild_the_same_w, 0, 3);
    tcase_add_loop_test(tests, spans_agree_with_a_flag_per_change, 0, 5);
    tcase_add_loop_test(
        tests, the_id_index_agrees_with_a_list_through_collisions_growth_and_truncation, 0, 2);
    tcase_add_test(tests,
                   the_key_index_finds_all_through_growth_collisions_and_long_sequence_numbers);
}
