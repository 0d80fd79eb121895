#include "tests/unit/stages.h"
#include "tests/unit/suite.h"

/* Each is about the action B at A. Off a map, doubt adds half the usual time over the successes. */
static const struct {
    const char *runs;
    struct {
        double price, seconds, tries, loss;
    } quote;
    double success;
} QUOTES[] = {
    {"A B=10", {15, 10, 1, 0}, 1},
    {"2x A B=9; 2x A B=11", {10 + 5 / 4.0, 10, 1, 0}, 1},
    /* One passage in four has a retry of 2 s. */
    {"3x A B=10; A B>A=2 B=10", {10.5 + 5 / 4.0, 10.5, 1.25, 0}, 0.8},
    /* Untimed, it takes the mean of the timed actions, and so it does at 0 s. */
    {"4x A B; C D=4 B=8", {6 + 3 / 4.0, 6, 1, 0}, 1},
    {"A B=0; C D=4 B=8", {9, 6, 1, 0}, 1},
    /* Untimed slips are counted: three tries in four fail. */
    {"A B>A B>A B>A B", {4, 0, 4, 0}, 0.25},
    /* One try in five is lost, for 100 steps: (1 + 20) / 0.8. */
    {"4x A B; A B>?", {26.25, 0, 1, 0.2}, 0.8},
};

START_TEST(an_action_is_quoted_from_its_passages)
{
    g_autoptr(Stages) stages = stages_new(QUOTES[_i].runs, "B", NULL);
    uint32_t action = action_of(stages, "A", "B");
    const struct quote *quote = quote_of(stages->prices, action);
    ck_assert_double_eq_tol(quote->price, QUOTES[_i].quote.price, 1e-4);
    ck_assert_double_eq_tol(quote->seconds, QUOTES[_i].quote.seconds, 1e-4);
    ck_assert_double_eq_tol(quote->tries, QUOTES[_i].quote.tries, 1e-9);
    ck_assert_double_eq_tol(quote->loss, QUOTES[_i].quote.loss, 1e-9);
    struct full_quote full =
        quote_action(&stages->knowledge, &stages->prices->conditions, action, NULL);
    ck_assert_double_eq_tol(full.success, QUOTES[_i].success, 1e-9);
}

/* On the price of B at A, toward G. */
static const struct {
    const char *runs;
    double factor;
} FACTORS[] = {
    /* 1 of 3 votes and a third of the tries: 1/sqrt(4) + ln(4 / (1 + 1/3)). */
    {"A B G; 2x A C G", 0.5 + 1.0986123},
    /* No vote at all, and a quarter of the tries: 1 + ln 4. */
    {"A B; 3x A C; B G", 1 + 2 * G_LN2},
    /* Beside seconds, only the lag behind the likeliest counts: 1 + ln((2 + 2/3) / (1 + 1/3)). */
    {"A B G; 2x A C G; X Y=5", 1 + G_LN2},
    /* Walkers' votes set no price, and no votes set that of a timed action. */
    {"A B A B G; 2x A C G", 1},
    {"A B=1 G=1; 9x A C=1 G=1", 1},
};

START_TEST(the_vote_prices_what_is_untimed)
{
    g_autoptr(Stages) stages = stages_new(FACTORS[_i].runs, "G", NULL);
    struct node_vote vote = network_vote(&stages->policy.network, node_of(stages, "A"));
    ck_assert_double_eq_tol(node_vote_factor(&vote, action_of(stages, "A", "B")),
                            FACTORS[_i].factor, 1e-6);
}

static void check_sample(const struct sample *sample, void *data)
{
    static const struct passage EXPECTED[] = {
        {0, 4, 1, .ending = ENDING_GAVE_UP},
        {0, 0, 1, .ending = ENDING_LOST},
        {7 * G_TIME_SPAN_SECOND, 12, 2, .ending = ENDING_MOVED_ON},
    };
    ck_assert_uint_eq(sample->count, G_N_ELEMENTS(EXPECTED));
    for (uint32_t i = 0; i < sample->count; i++) {
        ck_assert_int_eq(sample->passages[i].time_us, EXPECTED[i].time_us);
        ck_assert_double_eq(sample->passages[i].seconds, EXPECTED[i].seconds);
        ck_assert_uint_eq(sample->passages[i].tries, EXPECTED[i].tries);
        ck_assert_uint_eq(sample->passages[i].ending, EXPECTED[i].ending);
        /* Thursday, at midnight. */
        ck_assert_uint_eq(sample->passages[i].hour_of_week, 72);
    }
    ++*(int *)data;
}

START_TEST(consecutive_tries_make_one_passage)
{
    g_autoptr(Stages) stages = stages_new("S A=7 B>A=2 B=10; A B>A=4 C=1; A B>?", "B", NULL);
    int calls = 0;
    estimates_sample(stages->estimates, stages->memory,
                     (struct ids){(uint32_t[]){action_of(stages, "A", "B")}, 1}, check_sample,
                     &calls);
    ck_assert_int_eq(calls, 1);
}

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, an_action_is_quoted_from_its_passages, 0, G_N_ELEMENTS(QUOTES));
    tcase_add_loop_test(tests, the_vote_prices_what_is_untimed, 0, G_N_ELEMENTS(FACTORS));
    tcase_add_test(tests, consecutive_tries_make_one_passage);
}
