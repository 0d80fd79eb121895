#include "daemon/planner/chain.h"
#include "daemon/planner/plan.h"
#include "tests/unit/sample.h"
#include "tests/unit/suite.h"

static const uint32_t RING_SIZES[] = {1, 2, 50, 1000};

/* Each state of a ring exits with the same chance, so each takes its inverse in steps. */
START_TEST(chains_are_solved_at_every_size_of_loop)
{
    uint32_t size = RING_SIZES[_i];
    double exit_chance = size < 100 ? 1e-12 : 0.01;
    g_autoptr(Chain) chain = chain_new();
    g_autofree double *gain = g_new(double, size);
    g_autofree double *steps = g_new0(double, size);
    for (uint32_t state = 0; state < size; state++) {
        chain_add_state(chain, exit_chance);
        chain_add_link(chain, (state + 1) % size, (1 - exit_chance) * 0.7);
        chain_add_link(chain, (state + size - 1) % size, (1 - exit_chance) * 0.3);
        gain[state] = 1;
    }
    ck_assert(chain_solve(chain, gain, steps, &UNLIMITED_EFFORT));
    for (uint32_t state = 0; state < size; state++)
        ck_assert_double_eq_tol(steps[state] * exit_chance, 1, 1e-9);
}

static int derivations;

static void *derive_kilobyte(G_GNUC_UNUSED const void *old, G_GNUC_UNUSED struct version then,
                             G_GNUC_UNUSED void *data)
{
    derivations++;
    return derived_new(1024, NULL);
}

static const struct recipe KILOBYTE = {.derive = derive_kilobyte};

static bool obtain(struct cache *cache, uint8_t key, uint64_t version, bool insists)
{
    void *result = cache_obtain(cache, (struct cache_key){&KILOBYTE, &key, 1},
                                (struct version){.number = version},
                                &(struct effort){.insists = insists}, NULL);
    derived_unref(result);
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

START_TEST(giving_up_at_any_point_leaves_the_answer_the_same)
{
    struct working_copy working;
    working_copy_init(&working);
    memory_unref(sample_imprint(&working, "A B C"));
    memory_unref(sample_imprint(&working, "A X Y Z G"));
    struct memory *memory = sample_imprint(&working, "C G");
    struct cache *cache = cache_new(1 << 20, 0);
    struct pool pool = {0};
    struct plan *plan = NULL;
    int attempts = 0;
    for (; !plan; attempts++) {
        struct workspace workspace = {
            memory, cache, &pool, .effort = &(struct effort){.nanoseconds_left = 10L * attempts}};
        plan = plan_step(&workspace, sample_plan_request(&pool, "A", "G"));
    }
    ck_assert_int_gt(attempts, 10);
    ck_assert_str_eq(plan->response->action, "B");
    ck_assert_str_eq(plan->response->subgoal, "C");
    ck_assert_double_eq(plan->response->expected_steps, 3);
    pool_clear(&pool);
    cache_free(cache);
    memory_unref(memory);
    working_copy_clear(&working);
}

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, chains_are_solved_at_every_size_of_loop, 0,
                        G_N_ELEMENTS(RING_SIZES));
    tcase_add_test(tests, the_cache_drops_what_was_used_least_recently);
    tcase_add_test(tests, a_flood_of_new_results_spares_those_that_were_reused);
    tcase_add_test(tests, the_cache_never_answers_for_an_older_version);
    tcase_add_test(tests, giving_up_at_any_point_leaves_the_answer_the_same);
}
