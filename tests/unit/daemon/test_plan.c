#include "daemon/plan/plan.h"
#include "tests/unit/sample.h"
#include "tests/unit/stages.h"
#include "tests/unit/suite.h"

static int derivations;

static struct result *derive_kilobyte(G_GNUC_UNUSED const void *old,
                                      G_GNUC_UNUSED struct version then,
                                      G_GNUC_UNUSED const void *data)
{
    derivations++;
    return result_new(NULL, 1024, g_free);
}

static const struct recipe KILOBYTE = {.derive = derive_kilobyte};

static bool obtain(struct cache *cache, uint8_t key, uint64_t version, bool insists)
{
    struct result *result =
        cache_obtain(cache, (struct cache_request){{&KILOBYTE, &key, .length = 1},
                                                   {.number = version},
                                                   .mode = insists ? CACHE_INSIST : CACHE_UPDATE});
    result_unref(result);
    return result;
}

START_TEST(the_cache_drops_what_was_used_least_recently)
{
    struct cache *cache = cache_new(32 << 10, 0);
    for (uint8_t key = 1; key <= 100; key++) {
        obtain(cache, 0, 1, true);
        obtain(cache, key, 1, true);
    }
    ck_assert_int_eq(derivations, 101);
    obtain(cache, 1, 1, true);
    ck_assert_int_eq(derivations, 102);
    cache_free(cache);
}

START_TEST(a_flood_of_new_results_spares_those_that_were_reused)
{
    struct cache *cache = cache_new(32 << 10, 0);
    obtain(cache, 0, 1, true);
    g_usleep(30 * 1000);
    obtain(cache, 0, 1, true);
    for (uint8_t key = 1; key <= 100; key++)
        obtain(cache, key, 1, true);
    obtain(cache, 0, 1, true);
    ck_assert_int_eq(derivations, 101);
    cache_free(cache);
}

static bool obtain_dear(struct cache *cache, enum cache_mode mode)
{
    static const struct recipe DEAR = {derive_kilobyte, .is_dear = true};
    struct result *result = cache_obtain(
        cache, (struct cache_request){{&DEAR, &(uint8_t){0}, .length = 1}, .mode = mode});
    result_unref(result);
    return result;
}

START_TEST(other_results_neither_fill_the_room_of_dear_ones_nor_push_them_out)
{
    struct cache *cache = cache_new(2 << 10, 0);
    cache_set_ceiling(cache, 1 << 20);
    obtain_dear(cache, CACHE_UPDATE);
    g_usleep(30 * 1000);
    obtain_dear(cache, CACHE_UPDATE);
    for (uint8_t turn = 0; turn < 8; turn++)
        obtain(cache, turn % 4, 1, true);
    ck_assert_int_eq(derivations, 9);
    ck_assert(obtain_dear(cache, CACHE_LOOK_UP));
    cache_free(cache);
}

START_TEST(the_cache_never_answers_for_an_older_version)
{
    struct cache *cache = cache_new(32 << 10, 0);
    ck_assert(obtain(cache, 0, 2, false));
    ck_assert(!obtain(cache, 0, 1, false));
    ck_assert(obtain(cache, 0, 1, true));
    ck_assert(obtain(cache, 0, 2, false));
    ck_assert_int_eq(derivations, 2);
    cache_free(cache);
}

START_TEST(the_loop_gives_the_workers_answer_once_its_inputs_are_cached)
{
    g_autoptr(Stages) stages = stages_new("A B=1 C=1; A X=9 G=9; C G=1", "G", NULL);
    struct cache *cache = cache_new(1 << 20, 0);
    g_autoptr(GPtrArray) results = results_new();
    Enad__V1__PlanStepRequest *request = sample_plan_request(&stages->pool, "A", "G");
    atomic_bool cancelled = false;
    struct workspace loop = {stages->memory, cache,   CACHE_LOOK_UP,
                             &stages->pool,  results, .cancelled = &cancelled};
    struct workspace worker = loop;
    worker.mode = CACHE_UPDATE;
    ck_assert(!plan_step(&loop, request));
    const struct plan *plan = plan_step(&worker, request);
    ck_assert_str_eq(plan->response->action, "B");
    ck_assert_str_eq(plan->response->subgoal, "C");
    ck_assert_double_eq(plan->response->expected_steps, 3);
    ck_assert(same_message(&plan_step(&loop, request)->decision->base, &plan->decision->base));
    cancelled = true;
    ck_assert(!plan_step(&worker, request));
    cache_free(cache);
}

void add_tests(TCase *tests)
{
    tcase_add_test(tests, the_cache_drops_what_was_used_least_recently);
    tcase_add_test(tests, a_flood_of_new_results_spares_those_that_were_reused);
    tcase_add_test(tests, other_results_neither_fill_the_room_of_dear_ones_nor_push_them_out);
    tcase_add_test(tests, the_cache_never_answers_for_an_older_version);
    tcase_add_test(tests, the_loop_gives_the_workers_answer_once_its_inputs_are_cached);
}
