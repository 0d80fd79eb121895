#include "daemon/cost/learning/trial.h"
#include "tests/unit/suite.h"

#include <math.h>

/* From A to B it takes 20 s by the direct way and 30 s by the long one. */
enum {
    DIRECT,
    LONG,
    BACK,
    ACTIONS,
};

enum {
    MAX_EPISODES = 8192,
    TRIPS_AN_HOUR = 10,
    TRIPS_A_DAY = HOURS_A_DAY * TRIPS_AN_HOUR,
    TRIPS_A_WEEK = 7 * TRIPS_A_DAY,
};

static const int64_t FIRST_MONDAY_US = 1704067200 * G_TIME_SPAN_SECOND;
static const int64_t TRIP_INTERVAL_US = G_TIME_SPAN_HOUR / TRIPS_AN_HOUR;

/* Each episode is one passage. */
static struct {
    struct known_action known[ACTIONS];
    struct summary summaries[ACTIONS];
    struct rhythm rhythms[ACTIONS];
    struct passage passages[MAX_EPISODES];
    uint32_t actions[MAX_EPISODES];
    uint32_t count;
    int64_t now_us;
    int64_t interval_us;
    bool declines_trials;
} site;

static void start_site(void)
{
    memset(&site, 0, sizeof site);
    for (int i = 0; i < ACTIONS; i++)
        site.known[i] =
            (struct known_action){.summary = &site.summaries[i], .rhythm = &site.rhythms[i]};
    site.now_us = FIRST_MONDAY_US;
    site.interval_us = TRIP_INTERVAL_US;
}

static uint8_t hour_of_week(void)
{
    return (site.now_us - FIRST_MONDAY_US) / G_TIME_SPAN_HOUR % (7 * HOURS_A_DAY);
}

static struct passage took(double seconds)
{
    return (struct passage){.seconds = seconds, .tries = 1};
}

static void imprint(uint32_t action, struct passage passage, int times)
{
    for (int i = 0; i < times; i++) {
        ck_assert_uint_lt(site.count, MAX_EPISODES);
        passage.time_us = site.now_us;
        passage.hour_of_week = hour_of_week();
        site.actions[site.count] = action;
        site.passages[site.count++] = passage;
        site.now_us += site.interval_us;
    }
    struct passage sample[SAMPLE_MAX];
    uint32_t kept = 0;
    int64_t last_us = 0;
    for (uint32_t i = site.count; i-- > 0;) {
        if (site.actions[i] == action && sample_keeps(kept, last_us, site.passages[i].time_us)) {
            sample[SAMPLE_MAX - ++kept] = site.passages[i];
            last_us = site.passages[i].time_us;
        }
    }
    site.summaries[action] = summarize(sample + SAMPLE_MAX - kept, kept, site.known[action].on_map,
                                       &site.rhythms[action], &(struct step_times){0});
}

/* With the trial's price, if one is open. */
static struct prediction ask(uint32_t action)
{
    struct scale_sums sums = {0};
    for (int i = 0; i < ACTIONS; i++)
        scale_sums_add(&sums, site.known[i].summary->timing.usual, &site.known[i], 1);
    struct departure departure = {site.now_us, hour_of_week(), site_scale_of(&sums)};
    const struct known_action *reverse =
        action == LONG ? NULL : &site.known[DIRECT + BACK - action];
    struct prediction prediction = predict(&site.known[action], reverse, &departure);
    if (site.count >= TRIAL_NEGLECT_EPISODES && !site.declines_trials) {
        struct arrivals arrivals = {site.count, site.passages[site.count - 1].time_us,
                                    site.passages[site.count - TRIAL_NEGLECT_EPISODES].time_us};
        if (trial_is_open(arrivals, site.now_us))
            prediction.price =
                trial_price(&site.known[action], &prediction, departure.scale, arrivals);
    }
    return prediction;
}

static uint32_t advice(void)
{
    return ask(DIRECT).price < ask(LONG).price ? DIRECT : LONG;
}

/* Returns how many of the trips took the direct way, on which each meets with `passage`. */
static int follow_advice(int trips, struct passage passage)
{
    int direct = 0;
    for (int trip = 0; trip < trips; trip++) {
        uint32_t action = advice();
        imprint(action, action == DIRECT ? passage : took(30), 1);
        direct += action == DIRECT;
    }
    return direct;
}

static void learn_both_ways(void)
{
    imprint(LONG, took(30), 20);
    imprint(DIRECT, took(20), 200);
}

static const struct {
    struct passage passage;
    int times;
    int trips_to_recover;
} INCIDENTS[] = {
    {{.seconds = 3600, .tries = 1}, 1, 0},
    {{.seconds = 3600, .tries = 2}, 1, 0},
    {{.seconds = 3600, .tries = 1000}, 1, 0},
    {{.seconds = 100, .tries = 1}, 1, 30},
    {{.seconds = 80, .tries = 1}, 20, TRIPS_A_DAY},
    {{.seconds = 30, .tries = 1, .ending = ENDING_GAVE_UP}, 15, TRIPS_A_DAY / 2},
    {{.seconds = 0, .tries = 1, .ending = ENDING_GAVE_UP}, 15, TRIPS_A_DAY / 2},
    {{.seconds = 60, .tries = 1, .ending = ENDING_LOST}, 2, TRIPS_A_DAY},
    {{.seconds = 60, .tries = 1}, TRIPS_A_WEEK, TRIPS_A_WEEK / 2},
    {{.seconds = 33, .tries = 1}, TRIPS_A_WEEK, TRIPS_A_WEEK / 2},
    {{.seconds = 100, .tries = 1}, 2 * TRIPS_A_WEEK, TRIPS_A_WEEK},
};

START_TEST(the_direct_way_is_taken_again_once_it_works)
{
    learn_both_ways();
    imprint(DIRECT, INCIDENTS[_i].passage, INCIDENTS[_i].times);
    ck_assert_uint_eq(advice(), INCIDENTS[_i].trips_to_recover ? LONG : DIRECT);
    follow_advice(INCIDENTS[_i].trips_to_recover, took(20));
    site.declines_trials = true;
    ck_assert_int_eq(follow_advice(2 * TRIPS_A_DAY, took(20)), 2 * TRIPS_A_DAY);
}

static const struct passage TROUBLES[] = {
    {.seconds = 34, .tries = 1},
    {.seconds = 60, .tries = 1},
    {.seconds = 600, .tries = 1},
    {.seconds = 1, .tries = 1, .ending = ENDING_GAVE_UP},
    {.seconds = 30, .tries = 3, .ending = ENDING_GAVE_UP},
    {.seconds = 0, .tries = 1, .ending = ENDING_LOST},
};

START_TEST(lasting_trouble_is_left_at_once_and_seldom_retried)
{
    learn_both_ways();
    ck_assert_int_le(follow_advice(5, TROUBLES[_i]), 3);
    follow_advice(TRIPS_A_DAY, TROUBLES[_i]);
    ck_assert_int_le(follow_advice(2 * TRIPS_A_WEEK, TROUBLES[_i]), 2 * TRIPS_A_WEEK / 100);
    site.declines_trials = true;
    ck_assert_int_le(follow_advice(TRIPS_A_WEEK, TROUBLES[_i]), TRIPS_A_WEEK / 500);
}

START_TEST(trouble_in_one_direction_is_told_from_the_other)
{
    learn_both_ways();
    int direct = 0;
    for (int trip = 0; trip < TRIPS_A_WEEK; trip++) {
        direct += follow_advice(1, TROUBLES[_i]);
        imprint(BACK, took(20), 1);
    }
    ck_assert_int_le(direct, TRIPS_A_WEEK / 25);
    ck_assert_double_lt(ask(BACK).price, 22);
}

START_TEST(undated_episodes_recover_by_a_trial)
{
    site.interval_us = _i;
    learn_both_ways();
    ck_assert_int_eq(follow_advice(5, TROUBLES[4]), 1);
    follow_advice(2 * TRIAL_PERIOD, took(20));
    site.declines_trials = true;
    ck_assert_int_eq(follow_advice(100, took(20)), 100);
}

START_TEST(a_memory_that_nobody_feeds_offers_no_trial)
{
    struct arrivals arrivals = {3 * TRIAL_PERIOD, FIRST_MONDAY_US, 0};
    ck_assert(trial_is_open(arrivals, FIRST_MONDAY_US + G_TIME_SPAN_HOUR));
    ck_assert(!trial_is_open(arrivals, FIRST_MONDAY_US + G_TIME_SPAN_DAY));
    ck_assert(!trial_is_open(arrivals, FIRST_MONDAY_US - G_TIME_SPAN_DAY));
    arrivals.episode_count++;
    ck_assert(!trial_is_open(arrivals, FIRST_MONDAY_US));
}

static bool is_rush_hour(void)
{
    return hour_of_week() < 5 * HOURS_A_DAY && hour_of_week() % HOURS_A_DAY / 3 == 3;
}

START_TEST(a_weekday_rush_is_foreseen)
{
    imprint(LONG, took(30), 20);
    while (site.count < 2 * TRIPS_A_WEEK)
        imprint(DIRECT, is_rush_hour() ? TROUBLES[_i] : took(20), 1);
    static const struct {
        int hour;
        uint32_t action;
    } EXPECTED[] = {
        {6, DIRECT}, {10, LONG}, {15, DIRECT}, {4 * 24 + 10, LONG}, {5 * 24 + 10, DIRECT}};
    for (size_t i = 0; i < G_N_ELEMENTS(EXPECTED); i++) {
        site.now_us = FIRST_MONDAY_US + 14 * G_TIME_SPAN_DAY + EXPECTED[i].hour * G_TIME_SPAN_HOUR;
        ck_assert_uint_eq(advice(), EXPECTED[i].action);
        if (EXPECTED[i].action == DIRECT)
            ck_assert_double_eq_tol(ask(DIRECT).seconds, 20, 2);
    }
}

START_TEST(a_hundred_retries_are_one_bad_passage)
{
    imprint(DIRECT, took(10), 3);
    imprint(DIRECT, (struct passage){.seconds = 160, .tries = 101}, 1);
    ck_assert_double_eq_tol(ask(DIRECT).chance, 0.75, 1e-9);
    ck_assert_double_eq_tol(ask(DIRECT).seconds, (3 * 10 + 160) / 4.0, 1e-5);
}

START_TEST(a_jam_slows_the_retries_too)
{
    for (int i = 0; i < 10; i++) {
        imprint(DIRECT, took(10), 1);
        imprint(DIRECT, (struct passage){.seconds = 50, .tries = 5}, 1);
    }
    ck_assert_double_eq_tol(ask(DIRECT).seconds, 30, 1e-5);
    imprint(DIRECT, took(20), 1);
    /* Usually 10.9 s, and 18.6 s of retries. Six minutes on, 0.84 of a delay of 0.83 is left. */
    ck_assert_double_eq_tol(ask(DIRECT).seconds, (10.9 + 18.6) * (1 + 0.84 * 0.83), 0.2);
}

START_TEST(random_slips_cost_their_mean_whichever_came_last)
{
    double seconds_a_try = _i ? 10 : 0;
    static const uint32_t TRIES[] = {1, 2, 1, 4};
    for (uint32_t i = 0; i < 2 * SAMPLE_NEWEST; i++) {
        site.interval_us = G_TIME_SPAN_SECOND;
        uint32_t tries = TRIES[i % G_N_ELEMENTS(TRIES)];
        imprint(DIRECT, (struct passage){.seconds = seconds_a_try * tries, .tries = tries}, 1);
        if (i >= SAMPLE_NEWEST)
            ck_assert_double_eq_tol(ask(DIRECT).seconds, 2 * MAX(seconds_a_try, 1), 1e-5);
    }
}

START_TEST(a_jump_is_dropped_after_a_few_failures)
{
    imprint(LONG, took(30), 1000);
    imprint(DIRECT, took(_i ? 0.001 : 0), 1);
    ck_assert_int_le(follow_advice(TRIPS_A_WEEK, TROUBLES[3]), 3);
}

START_TEST(an_untravelled_edge_is_priced_at_the_sites_pace)
{
    site.known[DIRECT].on_map = site.known[LONG].on_map = true;
    site.known[DIRECT].length = 70;
    site.known[LONG].length = 100;
    imprint(LONG, took(0), 1);
    ck_assert_double_eq_tol(ask(LONG).seconds, 100, 1e-9);
    imprint(LONG, took(50), 100);
    ck_assert_double_eq_tol(ask(DIRECT).seconds, 35, 1e-9);
    ck_assert_uint_eq(advice(), DIRECT);
    site.known[DIRECT].least_seconds = 60;
    ck_assert_double_eq_tol(ask(DIRECT).seconds, 60, 1e-9);
}

START_TEST(the_sites_scale_is_the_same_in_any_order)
{
    static const double SECONDS[ACTIONS] = {0.1, 1e6 / 3, 7e-5};
    struct scale_sums forward = {0};
    struct scale_sums backward = {0};
    for (int i = 0; i < ACTIONS; i++) {
        site.known[i].length = 0.3 * (i + 1);
        imprint(i, took(SECONDS[i]), 1);
        scale_sums_add(&forward, site.known[i].summary->timing.usual, &site.known[i], 1);
    }
    scale_sums_add(&backward, site.known[LONG].summary->timing.usual, &site.known[LONG], 1);
    for (int i = ACTIONS; i-- > 0;)
        scale_sums_add(&backward, site.known[i].summary->timing.usual, &site.known[i], 1);
    scale_sums_add(&backward, site.known[LONG].summary->timing.usual, &site.known[LONG], -1);
    ck_assert(site_scale_of(&forward).typical_step == site_scale_of(&backward).typical_step);
    ck_assert(site_scale_of(&forward).seconds_a_metre == site_scale_of(&backward).seconds_a_metre);
}

START_TEST(a_jam_is_named_and_shared_and_passes)
{
    learn_both_ways();
    imprint(BACK, took(20), 20);
    site.now_us += G_TIME_SPAN_HOUR;
    imprint(DIRECT, took(80), 2);
    ck_assert_double_gt(ask(DIRECT).parts[PART_RIGHT_NOW], 30);
    ck_assert_double_gt(ask(BACK).parts[PART_REVERSE], 20);
    const int64_t far_off[] = {site.now_us + 3650 * G_TIME_SPAN_DAY, FIRST_MONDAY_US};
    for (size_t i = 0; i < G_N_ELEMENTS(far_off); i++) {
        site.now_us = far_off[i];
        ck_assert_double_eq_tol(ask(DIRECT).seconds, 20, 2);
    }
}

START_TEST(any_passages_give_a_positive_finite_price)
{
    static const double SECONDS[] = {0, 1e-6, 1, 1.1, 50, 1e6, 1e11};
    g_autoptr(GRand) random = g_rand_new_with_seed((guint32)_i);
    for (int i = 0; i < 400; i++) {
        struct passage passage = {
            .seconds = SECONDS[g_rand_int_range(random, 0, G_N_ELEMENTS(SECONDS))],
            .tries = g_rand_boolean(random) ? 1 : g_rand_int_range(random, 1, 50),
            .ending = g_rand_int_range(random, 0, 1 + _i % 3),
        };
        site.interval_us = (int64_t)1 << g_rand_int_range(random, 0, 38);
        imprint(g_rand_int_range(random, 0, ACTIONS), passage, g_rand_int_range(random, 1, 4));
        for (uint32_t action = 0; action < ACTIONS; action++) {
            struct prediction prediction = ask(action);
            ck_assert(prediction.price > 0 && isfinite(prediction.price));
            ck_assert(prediction.seconds > 0 && isfinite(prediction.seconds));
            ck_assert(prediction.chance > 0 && prediction.chance <= 1);
        }
    }
}

void add_tests(TCase *tests)
{
    int troubles = G_N_ELEMENTS(TROUBLES);
    tcase_add_checked_fixture(tests, start_site, NULL);
    tcase_add_loop_test(tests, the_direct_way_is_taken_again_once_it_works, 0,
                        G_N_ELEMENTS(INCIDENTS));
    tcase_add_loop_test(tests, lasting_trouble_is_left_at_once_and_seldom_retried, 0, troubles);
    tcase_add_loop_test(tests, trouble_in_one_direction_is_told_from_the_other, 0, troubles);
    tcase_add_loop_test(tests, undated_episodes_recover_by_a_trial, 0, 2);
    tcase_add_test(tests, a_memory_that_nobody_feeds_offers_no_trial);
    tcase_add_loop_test(tests, a_weekday_rush_is_foreseen, 0, troubles);
    tcase_add_test(tests, a_hundred_retries_are_one_bad_passage);
    tcase_add_test(tests, a_jam_slows_the_retries_too);
    tcase_add_loop_test(tests, random_slips_cost_their_mean_whichever_came_last, 0, 2);
    tcase_add_loop_test(tests, a_jump_is_dropped_after_a_few_failures, 0, 2);
    tcase_add_test(tests, an_untravelled_edge_is_priced_at_the_sites_pace);
    tcase_add_test(tests, the_sites_scale_is_the_same_in_any_order);
    tcase_add_test(tests, a_jam_is_named_and_shared_and_passes);
    tcase_add_loop_test(tests, any_passages_give_a_positive_finite_price, 0, 9);
}
