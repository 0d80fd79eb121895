/* What each family of tables is given, it gives back after the file is closed and opened again. */
#include <math.h>
#include <unistd.h>

#include "storage/catalog_tables.h"
#include "storage/decision_table.h"
#include "storage/episode_tables.h"
#include "storage/inhibition_table.h"
#include "storage/schema.h"
#include "storage/segment_table.h"
#include "storage/sharing/imprint_tables.h"
#include "storage/sharing/lease_table.h"
#include "storage/sharing/mark_table.h"
#include "storage/sharing/stream_tables.h"
#include "storage/site_tables.h"
#include "tests/unit/sample.h"
#include "tests/unit/suite.h"

#define IDS(...)                                                                                   \
    ((struct id_list){(uint32_t[]){__VA_ARGS__},                                                   \
                      sizeof((uint32_t[]){__VA_ARGS__}) / sizeof(uint32_t)})
#define NUMBERS(...)                                                                               \
    ((struct number_list){(int64_t[]){__VA_ARGS__},                                                \
                          sizeof((int64_t[]){__VA_ARGS__}) / sizeof(int64_t)})
#define BYTES(text) ((ProtobufCBinaryData){sizeof(text), (uint8_t *)(text)})
#define ASSERT_SAME_LIST(a, b)                                                                     \
    ck_assert((a).count == (b).count &&                                                            \
              (!(a).count || memcmp((a).at, (b).at, (a).count * sizeof(*(a).at)) == 0))
#define ASSERT_SAME_BYTES(a, b)                                                                    \
    ck_assert((a).len == (b).len && memcmp((a).data, (b).data, (a).len) == 0)

static char *path;
static int lock_file;
static struct sql connection;
static struct sql *const sql = &connection;
static struct pool pool;
static ProtobufCAllocator *allocator;
static GArray *found;

static void open_file(void)
{
    lock_file = schema_lock_file(path, NULL);
    ck_assert(schema_connect(sql, path, NULL));
    schema_accept(sql);
}

static void close_file(void)
{
    ck_assert_pstr_eq(sql->failure ? sql->failure->message : NULL, NULL);
    sql_close(sql);
    close(lock_file);
}

static void reopen(void)
{
    close_file();
    open_file();
}

static void set_up(void)
{
    path = sample_database_path();
    allocator = pool_allocator(&pool);
    found = g_array_new(false, false, sizeof(uint64_t));
    open_file();
}

static void tear_down(void)
{
    close_file();
    sample_remove_database(path);
    g_array_unref(found);
    pool_clear(&pool);
}

static void assert_found_only(uint64_t number)
{
    ck_assert_uint_eq(found->len, 1);
    ck_assert_uint_eq(g_array_index(found, uint64_t, 0), number);
    g_array_set_size(found, 0);
}

static void assert_damaged(void)
{
    ck_assert(sql_found_damage(sql));
    (void)sql_finish(sql, NULL);
}

static void insert_episode(uint64_t sequence, uint64_t id)
{
    episode_table_insert(sql, &(struct episode_record){sequence, id, .nodes = IDS(1)});
}

START_TEST(counters_and_the_name)
{
    ck_assert_ptr_null(site_table_name(sql));
    for (int counter = 0; counter <= COUNTER_ATTRIBUTES_CHECKSUM; counter++)
        site_table_set(sql, counter, UINT64_MAX - counter);
    site_table_set_name(sql, "plant 'B'");
    reopen();
    for (int counter = 0; counter <= COUNTER_ATTRIBUTES_CHECKSUM; counter++)
        ck_assert_uint_eq(site_table_get(sql, counter), UINT64_MAX - counter);
    site_table_add(sql, COUNTER_VERSION, 3);
    ck_assert_uint_eq(site_table_get(sql, COUNTER_VERSION), 2);
    g_autofree char *name = site_table_name(sql);
    ck_assert_str_eq(name, "plant 'B'");
}

START_TEST(documents)
{
    Enad__V1__MapNode node = ENAD__V1__MAP_NODE__INIT;
    node.name = "dock";
    document_table_write(sql, &node.base);
    /* It encodes to no bytes at all. */
    document_table_write(sql, &NEW_MESSAGE(&pool, Arena, arena)->base);
    reopen();
    ck_assert(same_message(document_table_read(sql, node.base.descriptor, allocator), &node.base));
    ck_assert_ptr_nonnull(document_table_read(sql, &enad__v1__arena__descriptor, allocator));
    document_table_delete(sql, &enad__v1__arena__descriptor);
    ck_assert_ptr_null(document_table_read(sql, &enad__v1__arena__descriptor, allocator));
    sql_script(sql, "UPDATE documents SET checksum = 1");
    ck_assert_ptr_null(document_table_read(sql, node.base.descriptor, allocator));
    assert_damaged();
}

START_TEST(aliases)
{
    alias_table_insert(sql, (struct alias_record){1, 2});
    alias_table_insert(sql, (struct alias_record){3, 4});
    ck_assert(alias_table_delete(sql, 1));
    ck_assert(!alias_table_delete(sql, 4));
    reopen();
    struct alias_record alias;
    g_autoptr(Rows) rows = alias_table_rows(sql);
    ck_assert(alias_table_next(sql, rows, &alias) && alias.node == 3 && alias.new_node == 4);
    ck_assert(!alias_table_next(sql, rows, &alias));
}

START_TEST(attributes)
{
    Enad__V1__NodeAttribute attribute = ENAD__V1__NODE_ATTRIBUTE__INIT;
    attribute.name = "risk";
    char *nodes[] = {"C", "B", "A", "B"};
    for (int i = 0; i < 4; i++) {
        attribute.node = nodes[i];
        attribute.value = i + 0.1;
        attribute_table_write(sql, &attribute);
    }
    reopen();
    Enad__V1__NodeAttribute second;
    g_autoptr(Rows) rows = attribute_table_rows(sql, 1);
    ck_assert(attribute_table_next(sql, rows, &second));
    ck_assert(same_message(&second.base, &attribute.base));
    ck_assert(attribute_table_delete(sql, &attribute));
    ck_assert_int_eq(attribute_table_count(sql), 2);
}

START_TEST(the_catalog)
{
    const struct catalog_record records[CATALOG_TABLE_COUNT] = {
        [CATALOG_NODES] = {1, .name = "dock"},
        [CATALOG_ACTION_NAMES] = {2, .name = "left"},
        [CATALOG_TAGS] = {3, .name = "night"},
        [CATALOG_ANNOTATIONS] = {4, "", IDS(3, 9), .rating = NAN},
        [CATALOG_CODES] = {5, "", IDS(0, UINT32_MAX), .node = 7},
        [CATALOG_MOVES] = {6, "", .node = 8, .action_name = 0, .outcome = 9},
    };
    const struct catalog_record *given = &records[_i];
    catalog_table_insert(sql, _i, given);
    reopen();
    struct catalog_record read;
    g_autoptr(Rows) rows = catalog_table_rows(sql, _i);
    ck_assert(catalog_table_next(sql, rows, allocator, &read));
    ck_assert(read.id == given->id && read.node == given->node &&
              read.action_name == given->action_name && read.outcome == given->outcome);
    ck_assert_str_eq(read.name, given->name);
    ASSERT_SAME_LIST(read.list, given->list);
    ck_assert(!isnan(read.rating) == !isnan(given->rating));
    ck_assert_uint_eq(catalog_table_checksum(_i, &read), catalog_table_checksum(_i, given));
    ck_assert(!catalog_table_next(sql, rows, allocator, &read));
}

START_TEST(episodes)
{
    struct episode_record given = {5,    INT64_MAX, -1,           2,         "run'1",
                                   "r7", "agv 7",   IDS(1, 2, 1), IDS(0, 4), NUMBERS(-1, 1500000),
                                   9};
    episode_table_insert(sql, &given);
    insert_episode(6, 60);
    reopen();
    struct episode_record read;
    g_autoptr(Rows) rows = episode_table_rows(sql, 5, 6);
    ck_assert(episode_table_next(sql, rows, allocator, &read));
    ck_assert(read.sequence == 5 && read.id == INT64_MAX && read.start_us == -1 &&
              read.annotation == 2);
    ck_assert(g_str_equal(read.key, "run'1") && g_str_equal(read.author, "r7"));
    ck_assert_str_eq(read.robot, "agv 7");
    ASSERT_SAME_LIST(read.nodes, given.nodes);
    ASSERT_SAME_LIST(read.action_names, given.action_names);
    ASSERT_SAME_LIST(read.microseconds, given.microseconds);
    ck_assert(episode_table_next(sql, rows, allocator, &read));
    ck_assert(!*read.key && !read.action_names.count && !read.microseconds.count);
    ck_assert(episode_table_find_id(sql, 60) == 6 && episode_table_id(sql, 6) == 60);
    ck_assert(episode_table_has_key(sql, 5, "run'1") && !episode_table_has_key(sql, 6, "run'1"));
}

START_TEST(revisions_and_trajectories_go_with_their_episode)
{
    insert_episode(1, 10);
    ck_assert_int_eq(revision_table_original(sql, 1), -1);
    revision_table_insert(sql, (struct revision_record){7, 1, 0, 3});
    revision_table_insert(sql, (struct revision_record){8, 1, 3, 4});
    Enad__V1__Episode *poses = sample_imprint_request(&pool, "k", "A B")->episodes[0];
    trajectory_table_insert(sql, 1, BYTES("cells"), poses);
    reopen();
    ck_assert(revision_table_original(sql, 1) == 0 && episode_table_annotation(sql, 1) == 4);
    struct revision_record revision;
    g_autoptr(Rows) revisions = revision_table_rows(sql);
    ck_assert(revision_table_next(sql, revisions, &revision) &&
              revision_table_next(sql, revisions, &revision));
    ck_assert(revision.version == 8 && revision.sequence == 1 && revision.before == 3 &&
              revision.after == 4);
    uint64_t sequence;
    ProtobufCBinaryData fingerprint;
    g_autoptr(Rows) trajectories = trajectory_table_rows(sql);
    ck_assert(trajectory_table_next(sql, trajectories, &sequence, &fingerprint) && sequence == 1);
    ASSERT_SAME_BYTES(fingerprint, BYTES("cells"));
    ck_assert(same_message(&trajectory_table_poses(sql, 1, allocator)->base, &poses->base));
    episode_table_delete(sql, 1, 1);
    ck_assert_int_eq(revision_table_original(sql, 1), -1);
    ck_assert_ptr_null(trajectory_table_poses(sql, 1, allocator));
}

START_TEST(segments)
{
    g_autoptr(GBytes) early = g_bytes_new_static("early", 5);
    g_autoptr(GBytes) late = g_bytes_new_static("late", 4);
    segment_table_insert(sql, 1, 9, early);
    segment_table_insert(sql, 10, 19, late);
    segment_table_insert(sql, 20, 29, early);
    segment_table_delete(sql, 1, 9);
    sql_script(sql, "UPDATE w_segments SET columns = x'00' WHERE first_sequence = 20");
    reopen();
    ck_assert_uint_eq(segment_table_count(sql), 2);
    g_autoptr(Rows) rows = segment_table_rows(sql);
    g_autoptr(GBytes) read = segment_table_next(sql, rows);
    ck_assert(g_bytes_equal(read, late));
    ck_assert_ptr_null(segment_table_next(sql, rows));
    assert_damaged();
}

START_TEST(inhibitions)
{
    Enad__V1__Inhibition inhibition = ENAD__V1__INHIBITION__INIT;
    inhibition.id = 77;
    inhibition.node = "hall";
    struct inhibition_record renewal = {2, 1, 30, 900, "boot", &inhibition};
    ck_assert(
        inhibition_table_insert(sql, &(struct inhibition_record){1, 1, 0, 0, "boot", &inhibition}));
    ck_assert(inhibition_table_insert(sql, &renewal));
    ck_assert(!inhibition_table_insert(sql, &renewal));
    inhibition_table_end(sql, 1, 5, 100);
    inhibition_table_prune(sql, 4, 101);
    reopen();
    inhibition_table_list_in_force(sql, found);
    assert_found_only(2);
    struct inhibition_record read;
    g_autoptr(Rows) in_force = inhibition_table_rows_in_force(sql);
    ck_assert(inhibition_table_next(sql, in_force, allocator, &read));
    ck_assert(read.row == 2 && read.first_row == 1 && read.ttl_us == 30 && read.deadline_us == 900);
    ck_assert(g_str_equal(read.boot, "boot") &&
              same_message(&read.inhibition->base, &inhibition.base));
    ck_assert(sql_run(sql, inhibition_table_row(sql, 1)));
    inhibition_table_prune(sql, 5, 101);
    ck_assert(!sql_run(sql, inhibition_table_row(sql, 1)));
    ck_assert_int_eq(inhibition_table_last_row(sql), 2);
}

START_TEST(decisions)
{
    struct block_contents given = {NUMBERS(4, 9), {BYTES("sets"), BYTES("records")}};
    struct block_header old = {0, 500, 3, 1, 10, 20, sizeof("sets") + sizeof("records")};
    struct block_header new = {3, 100, 2, 6, 30, 40, old.bytes};
    decision_table_insert(sql, old, given);
    decision_table_insert(sql, new, given);
    reopen();
    struct block_header read;
    ck_assert(!decision_table_find_id(sql, 102, &read) && decision_table_find_id(sql, 101, &read));
    ck_assert(memcmp(&read, &new, sizeof(read)) == 0);
    ck_assert(decision_table_find_oldest(sql, &read));
    ck_assert(memcmp(&read, &old, sizeof(read)) == 0);
    struct block_contents contents;
    ck_assert(decision_table_read(sql, 3, allocator, &contents));
    ASSERT_SAME_LIST(contents.inhibition_rows, given.inhibition_rows);
    ASSERT_SAME_BYTES(contents.bytes.move_sets, given.bytes.move_sets);
    ASSERT_SAME_BYTES(contents.bytes.records, given.bytes.records);
    decision_table_delete(sql, 0);
    g_autoptr(Rows) rows = decision_table_rows(sql, 3);
    ck_assert(!decision_table_next(sql, rows, &read));
}

START_TEST(imprints_and_former_ids)
{
    insert_episode(1, 10);
    insert_episode(2, 20);
    imprint_table_insert(sql, (struct change){8, 3}, 1, UINT64_MAX);
    former_id_table_insert(sql, 1, 10);
    former_id_table_insert(sql, 1, 11);
    imprint_table_move(sql, 1, 2);
    reopen();
    ck_assert(imprint_table_digest(sql, 1) == 0 && imprint_table_digest(sql, 2) == UINT64_MAX);
    former_id_table_list(sql, 2, 100, found);
    assert_found_only(11);
    episode_table_with_id(sql, 11, found);
    assert_found_only(2);
    g_autoptr(GArray) changes = imprint_table_delete(sql, 2);
    ck_assert_uint_eq(changes->len, 1);
    ck_assert(memcmp(changes->data, &(struct change){8, 3}, sizeof(struct change)) == 0);
    episode_table_with_id(sql, 11, found);
    ck_assert_uint_eq(found->len, 0);
}

START_TEST(a_span_has_its_imprints_and_marks_by_position)
{
    SharedImprint waiting = ENAD__SHARING__SHARED_IMPRINT__INIT;
    waiting.position = 2;
    waiting.digest = 41;
    Mark mark = MARK_OF(TAG, .tag = "night", .digest = 43, .position = 1);
    imprint_table_insert(sql, (struct change){8, 3}, 5, 43);
    imprint_table_insert(sql, (struct change){8, 4}, 6, 45);
    waiting_table_insert(sql, 8, &waiting);
    mark_table_write(sql, 8, &mark, "night");
    reopen();
    struct change_record read;
    g_autoptr(Rows) rows = change_table_rows(sql, (struct span){8, 1, 3});
    ck_assert(change_table_next(sql, rows, allocator, &read) &&
              same_message(&read.mark->base, &mark.base));
    ck_assert(change_table_next(sql, rows, allocator, &read) &&
              same_message(&read.waiting->base, &waiting.base));
    ck_assert(change_table_next(sql, rows, allocator, &read) && read.position == 3 &&
              read.sequence == 5 && read.digest == 43);
    ck_assert(!change_table_next(sql, rows, allocator, &read));
    ck_assert(waiting_table_count_episodes(sql) == 1 && waiting_table_any_digest(sql) == 41);
    struct change change = {0};
    ck_assert(waiting_table_take_next(sql, &change, allocator) && change.origin == 8 &&
              change.position == 2);
    ck_assert_uint_eq(waiting_table_count_episodes(sql), 0);
}

START_TEST(marks)
{
    Mark tag = MARK_OF(TAG, .tag = "night", .digest = 43, .stamp = 100, .position = 1);
    Mark forgetting = MARK_OF(FORGOTTEN, .forgotten = true, .digest = 43, .position = 2);
    ck_assert_int_eq(mark_table_marking(sql, 43, NULL), EPISODE_UNMARKED);
    mark_table_write(sql, 8, &tag, "night");
    reopen();
    ck_assert_int_eq(mark_table_marking(sql, 43, NULL), EPISODE_RETAGGED);
    struct rank rank = mark_table_rank(sql, &tag, "night");
    ck_assert(rank.stamp == 100 && rank.change.origin == 8 && rank.change.position == 1);
    ck_assert_uint_eq(mark_table_rank(sql, &tag, "day").stamp, 0);
    mark_table_write(sql, 6, &forgetting, "");
    struct change change;
    ck_assert(mark_table_marking(sql, 43, &change) == EPISODE_FORGOTTEN && change.origin == 6);
    g_autoptr(Rows) rows = mark_table_rows_of_episode(sql, 43);
    ck_assert(same_message(&mark_table_next(sql, rows, allocator)->base, &forgetting.base));
    ck_assert_ptr_null(mark_table_next(sql, rows, allocator));
}

START_TEST(leases)
{
    lease_table_write(sql, &(struct lease){77, 1, {3, {9, 5}}, .lives = false, .ttl_us = 30});
    lease_table_write(sql,
                      &(struct lease){77, 9, {4, {9, 6}}, .lives = true, .granted_here = true});
    reopen();
    struct lease read;
    ck_assert(lease_table_find(sql, 77, 1, &read) && !read.lives && read.rank.stamp == 3);
    g_autoptr(Rows) live = lease_table_live_rows(sql);
    ck_assert(lease_table_next(sql, live, &read));
    ck_assert(read.inhibition_id == 77 && read.grantor == 9 && read.lives && read.ttl_us == 0 &&
              read.granted_here && read.rank.change.position == 6);
    ck_assert(!lease_table_next(sql, live, &read));
    g_autoptr(Rows) in_span = lease_table_rows_in_span(sql, (struct span){9, 1, 5});
    ck_assert(lease_table_next(sql, in_span, &read) && read.grantor == 1 &&
              !lease_table_next(sql, in_span, &read));
}

START_TEST(streams_and_spans)
{
    struct stream_record given = {1, "hub", 1, {-5, 6, 7}};
    struct span_set owed = {1, "owed"};
    stream_table_write(sql, given);
    span_table_insert(sql, owed, (struct span){2, 1, 4});
    span_table_insert(sql, owed, (struct span){4, 3, 9});
    span_table_insert(sql, (struct span_set){1, "stale"}, (struct span){6, 1, 1});
    span_table_delete(sql, owed, 2);
    reopen();
    struct stream_record read;
    g_autoptr(Rows) streams = stream_table_rows(sql);
    ck_assert(stream_table_next(sql, streams, &read) && read.id == 1 && read.lane == 1 &&
              g_str_equal(read.domain, "hub"));
    ck_assert(memcmp(&read.bookmark, &given.bookmark, sizeof(read.bookmark)) == 0);
    struct span span;
    g_autoptr(Rows) spans = span_table_rows(sql, owed);
    ck_assert(span_table_next(sql, spans, &span) && span.origin == 4 && span.first == 3 &&
              span.last == 9);
    ck_assert(!span_table_next(sql, spans, &span));
}

START_TEST(number_lists_are_json_and_refuse_other_text)
{
    struct number_list given = NUMBERS(0, -1, 9, 10, INT64_MAX, INT64_MIN);
    g_autofree char *text = number_list_format(given.at, given.count, sizeof(*given.at));
    ck_assert_str_eq(text, "[0,-1,9,10,9223372036854775807,-9223372036854775808]");
    struct number_list read;
    ck_assert(number_list_parse(text, allocator, &read));
    ASSERT_SAME_LIST(read, given);
    const char *malformed[] = {"[",   "[1,]",  "[1",   "[1]x",        "1",
                               "[-]", "[1.5]", "[-1]", "[4294967296]"};
    for (size_t i = 0; i < G_N_ELEMENTS(malformed); i++)
        ck_assert(!number_list_parse_ids(malformed[i], allocator, &(struct id_list){0}));
}

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_loop_test(tests, the_catalog, 0, CATALOG_TABLE_COUNT);
    tcase_add_test(tests, counters_and_the_name);
    tcase_add_test(tests, documents);
    tcase_add_test(tests, aliases);
    tcase_add_test(tests, attributes);
    tcase_add_test(tests, episodes);
    tcase_add_test(tests, revisions_and_trajectories_go_with_their_episode);
    tcase_add_test(tests, segments);
    tcase_add_test(tests, inhibitions);
    tcase_add_test(tests, decisions);
    tcase_add_test(tests, imprints_and_former_ids);
    tcase_add_test(tests, a_span_has_its_imprints_and_marks_by_position);
    tcase_add_test(tests, marks);
    tcase_add_test(tests, leases);
    tcase_add_test(tests, streams_and_spans);
    tcase_add_test(tests, number_lists_are_json_and_refuse_other_text);
}
