#include "daemon/cost/learning/queueing.h"
#include "daemon/plan/trips/traffic.h"
#include "daemon/plan/trips/trips.h"
#include "tests/unit/stages.h"
#include "tests/unit/suite.h"

/* Passages as "START+SECONDS", repeated an hour apart. */
static const struct {
    const char *passages;
    uint32_t repeats;
    /* 0 for no clear effect. */
    double seconds_each;
    double usual;
} SAMPLES[] = {
    /* A lift, also where the robots come at one instant and the sample begins within a wave. */
    {"0+20 0.01+40 0.02+60", 3, 20, 20},
    {"0+60 0+20 0+40", 3, 20, 20},
    {"0+20 0+40 0+60 0+80 0+100", 30, 20, 20},
    /* An aisle that slows by half for each robot in it. */
    {"0+10 5+15 30+10 60+10 62+15 64+20", 4, 5, 10},
    /* A stall among the waves. */
    {"0+20 1+40 2+60 3+80 4+100 200+900", 4, 20, 20},
    /* Too few overlaps, none at all, and overlaps that cost nothing or next to nothing. */
    {"0+20 1+40", 2, 0, 0},
    {"0+20 20+40 60+20 80+60", 9, 0, 0},
    {"0+20 1+20 2+20 3+20", 9, 0, 0},
    {"0+20 1+21 2+22 3+23", 9, 0, 0},
    /* A jam, in which passages overlap because they are slow. */
    {"0+10 15+10 30+40 45+40 60+40 75+40 90+40 105+10 120+10 135+10", 6, 0, 0},
    /* A batch of undated episodes with some scatter. */
    {"0+9 0+12 0+10 0+8 0+13 0+11 0+14", 1, 0, 0},
    /* Untimed. */
    {"0+0 0+0 0+0", 9, 0, 0},
};

START_TEST(what_a_robot_ahead_adds_is_learnt_where_it_is_clear)
{
    struct passage passages[SAMPLE_MAX];
    uint32_t count = 0;
    g_auto(GStrv) words = g_strsplit(SAMPLES[_i].passages, " ", 0);
    for (uint32_t hour = 0; hour < SAMPLES[_i].repeats; hour++)
        for (char **word = words, *plus; *word; word++) {
            double start = 3600.0 * hour + g_ascii_strtod(*word, &plus);
            passages[count++] = (struct passage){(int64_t)(start * G_USEC_PER_SEC),
                                                 g_ascii_strtod(plus, NULL), .tries = 1};
        }
    struct queueing queueing = {0};
    ck_assert_int_eq(queueing_learn(passages, count, true, &queueing),
                     SAMPLES[_i].seconds_each > 0);
    ck_assert_double_eq_tol(queueing.seconds_each, SAMPLES[_i].seconds_each, 1);
    ck_assert_double_eq_tol(queueing.summary.timing.usual, SAMPLES[_i].usual, 0.5);
}

START_TEST(the_wait_for_robots_that_set_off_later_stays_in_the_usual_time)
{
    struct passage passages[16];
    for (int i = 0; i < 16; i++)
        passages[i] = (struct passage){(i / 2 * 1000 + i % 2) * (int64_t)G_USEC_PER_SEC,
                                       i % 2 ? 40 : 20, 1, .seconds_in = i % 2 ? 90 : 10};
    struct queueing queueing;
    ck_assert(queueing_learn(passages, 16, true, &queueing));
    ck_assert_double_eq_tol(queueing.summary.timing.usual, 30, 0.01);
}

static const struct {
    struct stay stay;
    double enters;
    double ahead;
} STAYS[] = {
    /* Now: on it, gone, yet to come, and a tie either way. */
    {{-5, 5, false, 0}, 0, 1},
    {{-9, -1, true, 0}, 0, 0},
    {{1, 9, true, 0}, 0, 0},
    {{0, 9, true, 0}, 0, 1},
    {{0, 9, false, 0}, 0, 0},
    /* For a robot that has been waiting: one that came after it, and one that has left since. */
    {{-5, 5, true, 0}, -8, 0},
    {{-9, -1, true, 0}, -8, 0},
    {{-9, 5, false, 0}, -8, 1},
    /* Further ahead the edges blur. */
    {{40, 60, true, 0}, 40, 1},
    {{40, 60, false, 0}, 40, 0},
    {{45, 60, true, 0}, 40, 0.5},
    {{35, 60, false, 0}, 40, 0.5},
    {{400, 410, true, 0}, 400, 0.1},
};

START_TEST(a_robot_counts_as_ahead_while_it_is_likely_on_the_action)
{
    ck_assert_double_eq_tol(stay_is_ahead(&STAYS[_i].stay, STAYS[_i].enters), STAYS[_i].ahead,
                            1e-6);
}

/* Each request is advised the step to the next letter, for a price of 1. */
static const struct {
    const char *asks;
    /* Per visit, the price of the lap that it is blamed for. */
    const char *blame;
    bool has_circled_twice;
} WALKS[] = {
    {"AAABBC", "000", false}, {"ABD", "000", false},   {"ABCA", "0030", false},
    {"ABABA", "02020", true}, {"BCAB", "0300", false}, {"ACDB", "0000", false},
};

START_TEST(a_step_is_blamed_once_the_robot_has_gone_astray_and_come_round)
{
    g_autoptr(Stages) stages = stages_new("A B C D E", "E", NULL);
    struct trip *trip = trip_new("r", "A", 0);
    for (const char *at = WALKS[_i].asks; *at; at++) {
        trip_visit(trip, stages->memory->topology, node_of(stages, (char[]){*at, 0}));
        struct trip_step step = {1, .next = node_of(stages, (char[]){(char)(*at + 1), 0})};
        g_array_append_val(g_array_set_size(trip->steps, 0), step);
        trip_last_visit(trip)->move = 1;
        trip_last_visit(trip)->price = 1;
    }
    g_autoptr(GString) blame = g_string_new(NULL);
    FOR_EACH_ELEMENT (const struct visit, visit, trip->visits)
        g_string_append_printf(blame, "%g", visit->lap_price);
    ck_assert_str_eq(blame->str, WALKS[_i].blame);
    ck_assert_int_eq(trip->has_circled_twice, WALKS[_i].has_circled_twice);
    trip_unref(trip);
}

START_TEST(long_routes_push_out_the_oldest_trips)
{
    struct trips *trips = trips_new();
    for (int number = 0; number < 6; number++) {
        struct trip *trip = trip_new((char[]){(char)('a' + number), 0}, "A", 0);
        g_array_set_size(trip->steps, MAX_TRIP_BYTES / 4 / sizeof(struct trip_step));
        trips_keep(trips, trip);
        trip_unref(trip);
    }
    g_autoptr(GPtrArray) kept = trips_list(trips, 0);
    ck_assert_uint_eq(kept->len, 4);
    ck_assert_ptr_null(trips_find(trips, "b", 0));
    trips_free(trips);
}

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, what_a_robot_ahead_adds_is_learnt_where_it_is_clear, 0,
                        G_N_ELEMENTS(SAMPLES));
    tcase_add_test(tests, the_wait_for_robots_that_set_off_later_stays_in_the_usual_time);
    tcase_add_loop_test(tests, a_robot_counts_as_ahead_while_it_is_likely_on_the_action, 0,
                        G_N_ELEMENTS(STAYS));
    tcase_add_loop_test(tests, a_step_is_blamed_once_the_robot_has_gone_astray_and_come_round, 0,
                        G_N_ELEMENTS(WALKS));
    tcase_add_test(tests, long_routes_push_out_the_oldest_trips);
}
