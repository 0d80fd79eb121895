#include "daemon/rpc/session.h"
#include "tests/unit/sample.h"
#include "tests/unit/suite.h"

static char *path;
static uv_loop_t loop;
static struct service *service;
static struct session *session;
static struct pool pool;
static GPtrArray *replies;

static void keep_reply(G_GNUC_UNUSED void *data, const struct reply *reply)
{
    g_autoptr(GByteArray) bytes = g_byte_array_new();
    reply_append(reply, bytes);
    g_ptr_array_add(replies, pool_unpack(&pool, &enad__v1__response__descriptor, bytes->data,
                                         bytes->len, NULL));
}

static void do_nothing(G_GNUC_UNUSED void *data)
{
}

static void set_up(void)
{
    path = sample_database_path();
    uv_loop_init(&loop);
    service = service_open(
        &loop,
        (struct service_options){.store = {path, .max_decisions = 100}, .cache_bytes = 1 << 20},
        NULL);
    session = session_new(service, (struct session_peer){.send = keep_reply, .resume = do_nothing});
    replies = g_ptr_array_new();
}

static void tear_down(void)
{
    g_clear_pointer(&session, session_close);
    uv_run(&loop, UV_RUN_DEFAULT);
    service_close(service);
    ck_assert_int_eq(uv_loop_close(&loop), 0);
    g_ptr_array_unref(replies);
    pool_clear(&pool);
    sample_remove_database(path);
}

static void submit(Enad__V1__Request__CallCase call, void *message)
{
    Enad__V1__Request request = ENAD__V1__REQUEST__INIT;
    request.call_case = call;
    request.imprint = message;
    uint8_t *bytes = pool_alloc(&pool, enad__v1__request__get_packed_size(&request));
    ck_assert(session_is_ready(session));
    session_submit(session, bytes, enad__v1__request__pack(&request, bytes));
}

static const Enad__V1__Response *reply(guint index)
{
    ck_assert_uint_lt(index, replies->len);
    return replies->pdata[index];
}

START_TEST(a_plan_waits_for_the_writes_before_it)
{
    submit(ENAD__V1__REQUEST__CALL_IMPRINT, sample_imprint_request(&pool, "", "A B"));
    submit(ENAD__V1__REQUEST__CALL_IMPRINT, sample_imprint_request(&pool, "", "B G"));
    submit(ENAD__V1__REQUEST__CALL_PLAN_STEP, sample_plan_request(&pool, "A", "G"));
    ck_assert_uint_eq(replies->len, 0);
    ck_assert(session_is_occupying(session));
    uv_run(&loop, UV_RUN_DEFAULT);
    ck_assert_str_eq(reply(2)->plan_step->action, "B");
    ck_assert_uint_eq(reply(2)->plan_step->episode_ids[0], reply(0)->imprint->episode_ids[0]);
}

START_TEST(a_plan_whose_inputs_are_cached_needs_no_other_thread)
{
    submit(ENAD__V1__REQUEST__CALL_IMPRINT, sample_imprint_request(&pool, "", "A G"));
    uv_run(&loop, UV_RUN_DEFAULT);
    submit(ENAD__V1__REQUEST__CALL_PLAN_STEP, sample_plan_request(&pool, "A", "G"));
    ck_assert_uint_eq(replies->len, 1);
    uv_run(&loop, UV_RUN_DEFAULT);
    submit(ENAD__V1__REQUEST__CALL_PLAN_STEP, sample_plan_request(&pool, "A", "G"));
    ck_assert_str_eq(reply(2)->plan_step->action, "G");
}

START_TEST(a_write_outlives_its_session)
{
    submit(ENAD__V1__REQUEST__CALL_IMPRINT, sample_imprint_request(&pool, "", "A G"));
    g_clear_pointer(&session, session_close);
    uv_run(&loop, UV_RUN_DEFAULT);
    struct memory *memory = store_memory(service->store);
    ck_assert_uint_eq(memory->episode_count, 1);
    ck_assert_uint_eq(replies->len, 0);
    memory_unref(memory);
}

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_test(tests, a_plan_waits_for_the_writes_before_it);
    tcase_add_test(tests, a_plan_whose_inputs_are_cached_needs_no_other_thread);
    tcase_add_test(tests, a_write_outlives_its_session);
}
