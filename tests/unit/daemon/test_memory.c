#include <stdatomic.h>

#include "daemon/base/scratch.h"
#include "daemon/memory/scan.h"
#include "tests/unit/sample.h"
#include "tests/unit/suite.h"

START_TEST(columns_give_back_every_value_at_every_width)
{
    g_autoptr(GRand) random = g_rand_new_with_seed((guint32)_i);
    int64_t values[100];
    for (size_t i = 0; i < G_N_ELEMENTS(values); i++) {
        uint64_t bits = (uint64_t)g_rand_int(random) << 32 | g_rand_int(random);
        values[i] = (int64_t)((_i ? bits >> (64 - 8 * _i) : 0) - 12345);
    }
    g_autoptr(GByteArray) bytes = g_byte_array_new();
    packed_append_i64(bytes, values, G_N_ELEMENTS(values));
    struct packed column;
    const uint8_t *end = bytes->data + bytes->len;
    ck_assert_ptr_null(packed_open(&column, bytes->data, end - 1));
    ck_assert_ptr_eq(packed_open(&column, bytes->data, end), end);
    ck_assert_uint_eq(column.width, _i);
    for (size_t i = 0; i < G_N_ELEMENTS(values); i++)
        ck_assert_int_eq((int64_t)packed_get(&column, i), values[i]);
}

enum {
    NODES = 40,
    LENGTH = 4,
    EPISODES = 2 * SEGMENT_MAX_EPISODES + 5000
};

static uint32_t walks[EPISODES][LENGTH];
static int64_t starts[EPISODES];

/* Batches of every size, so that segments are cut, merged and left over. */
static struct memory *imprint_walks(struct working_copy *working, GRand *random)
{
    for (int node = 1; node <= NODES; node++) {
        g_autofree char *name = g_strdup_printf("n%d", node);
        catalog_add_name(working->catalog, TABLE_NODES, name);
    }
    for (int done = 0; done < EPISODES;) {
        int batch = 1 << g_rand_int_range(random, 0, 14);
        struct draft *draft = draft_new();
        for (int end = MIN(done + batch, EPISODES); done < end; done++) {
            for (int i = 0; i < LENGTH; i++)
                walks[done][i] = (uint32_t)g_rand_int_range(random, 1, NODES + 1);
            starts[done] = done + g_rand_int_range(random, 0, done % 5000 ? 50 : EPISODES);
            sample_draft(working, draft, (struct ids){walks[done], LENGTH}, starts[done]);
        }
        working_copy_add_draft(working, draft);
    }
    return working_copy_publish(working);
}

static bool visits(uint64_t sequence, uint32_t node)
{
    for (int i = 0; i < LENGTH; i++)
        if (walks[sequence - 1][i] == node)
            return true;
    return false;
}

static void check_window(const struct memory *memory, uint32_t node, uint64_t after,
                         uint64_t through)
{
    struct scan scan;
    struct episode episode;
    scan_begin(&scan, (struct scan_filter){memory, moves_into(memory->topology, node),
                                           .after = after, .through = through});
    uint32_t wrong = 0;
    for (uint64_t sequence = through; sequence > after; sequence--)
        if (visits(sequence, node))
            wrong += !scan_next(&scan, &episode) || episode_get(episode, COLUMN_ID) != sequence;
    ck_assert_uint_eq(wrong, 0);
    ck_assert(!scan_next(&scan, &episode));
}

static void check_newest(const struct memory *memory, uint32_t node)
{
    struct recency expected = {INT64_MIN, 0};
    struct recency found = expected;
    for (uint64_t sequence = 1; sequence <= EPISODES; sequence++)
        if (visits(sequence, node) && starts[sequence - 1] >= expected.start_us)
            expected = (struct recency){starts[sequence - 1], sequence};
    struct scan scan;
    scan_begin(&scan, (struct scan_filter){memory, .moves = moves_into(memory->topology, node)});
    for (struct episode episode; scan_next(&scan, &episode); scan_skip_older(&scan, found))
        if (is_newer(episode_recency(episode), found))
            found = episode_recency(episode);
    ck_assert_uint_eq(found.id, expected.id);
}

START_TEST(scans_match_a_plain_search_across_segments)
{
    g_autoptr(GRand) random = g_rand_new_with_seed((guint32)_i);
    struct working_copy working;
    working_copy_init(&working);
    struct memory *memory = imprint_walks(&working, random);
    ck_assert_uint_eq(memory->episode_count, EPISODES);
    ck_assert_uint_le(memory->segments->len, 40);
    for (uint32_t node = 1; node <= NODES; node++) {
        int after = node == 1 ? 0 : g_rand_int_range(random, 0, EPISODES);
        int through = node == 1 ? EPISODES : g_rand_int_range(random, after, EPISODES) + 1;
        check_window(memory, node, (uint64_t)after, (uint64_t)through);
        check_newest(memory, node);
    }
    memory_unref(memory);
    working_copy_clear(&working);
}

START_TEST(a_version_does_not_see_later_ones)
{
    struct working_copy working;
    working_copy_init(&working);
    struct memory *before = sample_imprint(&working, "A B");
    struct memory *after = sample_imprint(&working, "A C");
    ck_assert_uint_eq(memory_find_node(before, "C"), NOWHERE);
    ck_assert_uint_ne(memory_find_node(after, "C"), NOWHERE);
    ck_assert_uint_eq(actions_at(before->topology, memory_find_node(before, "A")).count, 1);
    ck_assert_uint_eq(actions_at(after->topology, memory_find_node(after, "A")).count, 2);
    memory_unref(before);
    memory_unref(after);
    working_copy_clear(&working);
}

static bool has_100_mib(G_GNUC_UNUSED const void *data, size_t bytes)
{
    return bytes <= 100 << 20;
}

static void *reserve_60_mib(void *has_started)
{
    scratch_reserve(60 << 20);
    *(atomic_bool *)has_started = true;
    scratch_release(60 << 20);
    return NULL;
}

START_TEST(work_that_needs_much_memory_takes_turns_only_without_room)
{
    scratch_set_gauge(has_100_mib, NULL);
    for (size_t mib = 30; mib <= 120; mib += 90) {
        atomic_bool has_started = false;
        scratch_reserve(mib << 20);
        GThread *other = g_thread_new(NULL, reserve_60_mib, &has_started);
        if (mib == 30)
            g_thread_join(g_steal_pointer(&other));
        g_usleep(50 * G_TIME_SPAN_MILLISECOND);
        ck_assert_int_eq(has_started, mib == 30);
        scratch_release(mib << 20);
        g_clear_pointer(&other, g_thread_join);
        ck_assert(has_started && !scratch_is_in_use());
    }
}

void add_tests(TCase *tests)
{
    tcase_add_test(tests, work_that_needs_much_memory_takes_turns_only_without_room);
    tcase_add_loop_test(tests, columns_give_back_every_value_at_every_width, 0, 9);
    tcase_add_loop_test(tests, scans_match_a_plain_search_across_segments, 0, 2);
    tcase_add_test(tests, a_version_does_not_see_later_ones);
}
