#include "storage/episodes.h"
#include "storage/imprint.h"
#include "storage/number_list.h"
#include "storage/sharing/spans.h"
#include "storage/weights.h"
#include "tests/unit/sample.h"
#include "tests/unit/suite.h"

static char *path;
static struct database database;
static struct arena arena;

static void open_database(void)
{
    ck_assert(database_open(&database, path, 100, NULL));
}

static void set_up(void)
{
    path = sample_database_path();
    open_database();
}

static void tear_down(void)
{
    database_close(&database);
    sample_remove_database(path);
    arena_clear(&arena);
}

/* Returns the ID, or 0 if the commit failed. */
static uint64_t commit_episode(const char *key, const char *nodes)
{
    Enad__V1__ImprintResponse response = ENAD__V1__IMPRINT_RESPONSE__INIT;
    database_begin(&database);
    ck_assert(imprint(&database, sample_imprint_request(&arena, key, nodes), NULL, &arena,
                      &response, NULL));
    return database_commit(&database, NULL) ? response.episode_ids[0] : 0;
}

START_TEST(a_failed_commit_leaves_memory_and_file_as_they_were)
{
    uint64_t first = commit_episode("one", "A B");
    g_autoptr(GString) long_walk = g_string_new("A");
    for (int i = 0; i < 5000; i++)
        g_string_append_printf(long_walk, " lost%d", i);
    sql_script(&database.sql, "PRAGMA max_page_count = 1");
    ck_assert_uint_eq(commit_episode("two", long_walk->str), 0);
    ck_assert_uint_eq(catalog_find(database.head.catalog, TABLE_NODES, "lost0"), 0);

    sql_script(&database.sql, "PRAGMA max_page_count = 100000");
    ck_assert_uint_ne(commit_episode("two", "B C"), 0);
    database_close(&database);
    open_database();
    ck_assert_uint_eq(database.memory->episode_count, 2);
    ck_assert_uint_eq(database.memory->topology->nodes_in_use, 3);
    ck_assert_uint_eq(commit_episode("one", "A B"), first);
}

START_TEST(a_start_replays_only_what_the_stored_w_lacks)
{
    for (int i = 0; i < 20; i++) {
        commit_episode("", "A B C");
        if (i % 3 == 0 && i < 15)
            ck_assert(weights_save(&database, true, NULL));
    }
    database_close(&database);
    open_database();
    ck_assert_uint_eq(database.episodes_replayed, 7);
    ck_assert_uint_eq(database.memory->episode_count, 20);
    ck_assert_uint_eq(database.memory->step_count, 40);
}

START_TEST(number_lists_round_trip_and_refuse_other_text)
{
    const int64_t values[] = {0, -1, 9, 10, INT64_MAX, INT64_MIN};
    g_autoptr(GString) text = g_string_new(NULL);
    ck_assert_str_eq(format_numbers(text, values, G_N_ELEMENTS(values)),
                     "[0,-1,9,10,9223372036854775807,-9223372036854775808]");
    int64_t *parsed;
    size_t count;
    ck_assert(parse_numbers(text->str, &arena, &parsed, &count));
    ck_assert_uint_eq(count, G_N_ELEMENTS(values));
    ck_assert_mem_eq(parsed, values, sizeof(values));
    const char *malformed[] = {"[", "[1,]", "[1", "[1]x", "1", "[-]", "[1.5]"};
    for (size_t i = 0; i < G_N_ELEMENTS(malformed); i++)
        ck_assert(!parse_numbers(malformed[i], &arena, &parsed, &count));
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
    spans_save(&spans, &database.sql, 0, "held");
    struct spans loaded = spans_new();
    spans_load(&loaded, &database.sql, 0, "held");
    ck_assert_uint_eq(loaded.runs->len, spans.runs->len);
    ck_assert_mem_eq(loaded.runs->data, spans.runs->data, spans.runs->len * sizeof(struct span));
    spans_clear(&loaded);
    spans_clear(&spans);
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
    tcase_add_test(tests, a_failed_commit_leaves_memory_and_file_as_they_were);
    tcase_add_test(tests, a_start_replays_only_what_the_stored_w_lacks);
    tcase_add_loop_test(tests, spans_agree_with_a_flag_per_change, 0, 5);
    tcase_add_test(tests,
                   the_key_index_finds_all_through_growth_collisions_and_long_sequence_numbers);
    tcase_add_test(tests, number_lists_round_trip_and_refuse_other_text);
}
