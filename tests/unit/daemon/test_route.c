#include "daemon/route/chain.h"
#include "daemon/route/forecast.h"
#include "tests/unit/stages.h"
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
    chain_solve(chain, gain, steps);
    for (uint32_t state = 0; state < size; state++)
        ck_assert_double_eq_tol(steps[state] * exit_chance, 1, 1e-9);
}

/* From A to G. A walker who turns back makes every try cost one step. */
static const struct {
    const char *runs;
    const char *closed;
    double cost;
} SEARCHES[] = {
    {"A B C G; A D G", NULL, 2},
    {"A B C G; A D G", "D", 3},
    {"A D G", "D", INFINITY},
    {"G A", NULL, INFINITY},
    /* One try in four leads on. */
    {"A go>A go>A go>A go>G", NULL, 4},
    /* One in five is lost, for 100 steps: (1 + 20) / 0.8. */
    {"4x A go>G; A go>?", NULL, 26.25},
    /* One in two meets a dead end, for 1,000: (1 + 500) / 0.5. */
    {"A go>G; A go>X", NULL, 1002},
    /* x = 1 + (1 + x) / 2 */
    {"A go>G; A go>B A", NULL, 3},
    /* A fork that often leads far back loses to four sure steps. */
    {"A go>G; 3x A go>B C D A; A P Q R G", NULL, 4},
};

START_TEST(the_cost_to_go_allows_for_every_outcome)
{
    g_autofree char *runs = g_strconcat(SEARCHES[_i].runs, "; V W V W V", NULL);
    g_autoptr(Stages) stages = stages_new(runs, "G", SEARCHES[_i].closed);
    double cost = stages->policy.cost_to_go[node_of(stages, "A")];
    ck_assert_msg(cost == SEARCHES[_i].cost || fabs(cost - SEARCHES[_i].cost) < 1e-9, "%g", cost);
}

/* At A, toward G. */
static const struct {
    const char *runs;
    const char *winner;
    const char *next;
    enum criterion criterion;
} CHOICES[] = {
    /* The gate keeps out a slower way, however many took it. */
    {"5x A near>G=20; 50x A far>G=30", "near", "G", BY_EXCLUSION},
    /* It lets equal ways through to the vote. */
    {"A a>B A; B G; A b>C G", "b", "C", BY_VOTE},
    {"A b>G; A a>G", "a", "G", BY_NAME},
    /* The likeliest outcome leads back, so the route follows the other. */
    {"2x A go>B A; A go>G; A far>X", "go", "G", BY_EXCLUSION},
};

START_TEST(the_vote_decides_among_those_that_pass_the_gate)
{
    g_autoptr(Stages) stages = stages_new(CHOICES[_i].runs, "G", NULL);
    g_autoptr(GArray) options = options_new();
    const struct option *winner =
        policy_choose(&stages->policy, node_of(stages, "A"), NULL, options);
    ck_assert_str_eq(winner->name, CHOICES[_i].winner);
    ck_assert_uint_eq(winner->next, node_of(stages, CHOICES[_i].next));
    enum criterion criterion;
    ck_assert(
        option_beats(winner, option_at(options, winner == option_at(options, 0)), &criterion));
    ck_assert_int_eq(criterion, CHOICES[_i].criterion);
}

/* From A to G. */
static const struct {
    const char *runs;
    bool forks;
    struct forecast forecast;
} FORECASTS[] = {
    {"A B=10 G=5", false, {1, 2, 15}},
    {"A go>A go>G", false, {1, 2, 0}},
    {"3x A go>G; A go>?", false, {0.75, 1, 0}},
    /* x = 1 + (1 + x) / 2 tries, of 4 s each. */
    {"A go>G=4; A go>B=4 A=4", true, {1, 3, 12}},
    /* Trips that end in X count for neither steps nor time. */
    {"A go>G=4; A go>X=4; 2x A go>B=4 G=3", true, {0.75, 5 / 3.0, 6}},
};

static void assert_forecast(struct forecast actual, struct forecast expected)
{
    ck_assert_double_eq_tol(actual.arrival_chance, expected.arrival_chance, 1e-6);
    ck_assert_double_eq_tol(actual.steps, expected.steps, 1e-6);
    ck_assert_double_eq_tol(actual.seconds, expected.seconds, 1e-4);
}

START_TEST(a_forecast_is_the_same_however_it_is_found)
{
    g_autoptr(Stages) stages = stages_new(FORECASTS[_i].runs, "G", NULL);
    const struct policy *policy = &stages->policy;
    uint32_t start = node_of(stages, "A");
    struct forecast forecast;
    ck_assert(forecast_from(policy, NULL, start, &forecast) != FORECASTS[_i].forks);
    if (!FORECASTS[_i].forks)
        assert_forecast(forecast, FORECASTS[_i].forecast);
    g_autofree struct forecast *everywhere = forecast_everywhere(policy);
    assert_forecast(everywhere[start], FORECASTS[_i].forecast);
    struct option first = option_of_move(&policy->network, policy_hop(policy, start).move);
    ck_assert(forecast_after_steps(policy, everywhere, &first, 1, &forecast));
    assert_forecast(forecast, FORECASTS[_i].forecast);
}

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, chains_are_solved_at_every_size_of_loop, 0,
                        G_N_ELEMENTS(RING_SIZES));
    tcase_add_loop_test(tests, the_cost_to_go_allows_for_every_outcome, 0, G_N_ELEMENTS(SEARCHES));
    tcase_add_loop_test(tests, the_vote_decides_among_those_that_pass_the_gate, 0,
                        G_N_ELEMENTS(CHOICES));
    tcase_add_loop_test(tests, a_forecast_is_the_same_however_it_is_found, 0,
                        G_N_ELEMENTS(FORECASTS));
}
