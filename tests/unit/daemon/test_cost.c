#include "tests/unit/stages.h"
#include "tests/unit/suite.h"

/* Each is about the action B at A. */
static const struct {
    const char *runs;
    double seconds;
    double price;
    double chance;
} ACTIONS[] = {
    {"A B=10", 10, 10 * 1.5, 1},
    {"2x A B=8; 2x A B=12", 10, 10 * 1.25, 1},
    {"3x A B=10; A B>A=2", 8, 8 * 1.25, 0.75},
    /* Untimed: 1, or the mean of the timed actions. */
    {"4x A B", 0, 1.25, 1},
    {"4x A B; C D=4 B=8", 6, 6 * 1.25, 1},
    /* Outvoted, 1 to 13: 1 + 10 ln(16 / 4). */
    {"A B; 13x A other>B", 0, 1.5 * (1 + 20 * G_LN2), 1},
};

START_TEST(an_action_is_priced_by_its_tries)
{
    g_autoptr(Stages) stages = stages_new(ACTIONS[_i].runs, "B", NULL);
    uint32_t action = action_of(stages, "A", "B");
    struct option option = {node_of(stages, "A"), .action = action};
    option_find_end(stages->memory->topology, stages->prices, &option);
    ck_assert_double_eq_tol(stages->prices->seconds[action], ACTIONS[_i].seconds, 1e-9);
    ck_assert_double_eq_tol(stages->policy.network.per_try[action], ACTIONS[_i].price, 1e-9);
    ck_assert_double_eq_tol(option.chance, ACTIONS[_i].chance, 1e-9);
}

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, an_action_is_priced_by_its_tries, 0, G_N_ELEMENTS(ACTIONS));
}
