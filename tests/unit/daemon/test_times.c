#include "daemon/cost/arrival.h"
#include "tests/unit/stages.h"
#include "tests/unit/suite.h"

enum {
    MOST = 8,
    ONWARD = 7,
};

/* Passages ten minutes apart, oldest first. Those with a negative time go on by ONWARD. */
static struct step_times learn(const double *seconds)
{
    struct passage passages[MOST];
    struct timed_passage timed[MOST];
    uint32_t count = 0;
    for (; count < MOST && seconds[count] != 0; count++) {
        passages[count] = (struct passage){count * 10 * G_TIME_SPAN_MINUTE,
                                           .turn.after = seconds[count] < 0 ? ONWARD : STANDSTILL};
        timed[count] = (struct timed_passage){&passages[count], fabs(seconds[count]), 1};
    }
    return step_times_learn(timed, count);
}

static const struct {
    double seconds[MOST];
    double median, skew, spread;
} SPREADS[] = {
    {{10}, 10, 0, 0.25},
    /* The squares add up to 0.29, and one fitted value in three doubles them. */
    {{8, 10, 15}, 10, 0.1, 0.4628},
    /* The last counts as 30 s: sqrt((2 * 4 + 1/16) / 3). */
    {{10, 10, 100}, 10, 2 / 3.0, 1.6394},
    /* sqrt((3 * 0.08 + 1/16) / 2). */
    {{8, 12}, 10, 0, 0.3889},
};

START_TEST(a_step_has_a_median_and_a_spread)
{
    struct step_times times = learn(SPREADS[_i].seconds);
    ck_assert_double_eq_tol(times.median, SPREADS[_i].median, 1e-6);
    ck_assert_double_eq_tol(ratio_of(times.skew), SPREADS[_i].skew, 1e-3);
    ck_assert_double_eq_tol(ratio_of(times.spread), SPREADS[_i].spread, 1e-3);
}

START_TEST(a_rare_turn_is_believed_in_part)
{
    struct step_times times = learn((double[MOST]){-10, 16, -10, -10, 16, -10});
    /* Each of two sweeps takes two thirds of what is left of the 6 s. */
    ck_assert_double_eq_tol(step_median(&times, (struct turn){0}), 10 + 4 + 4 / 3.0, 0.01);
    ck_assert_double_eq_tol(step_median(&times, (struct turn){.after = ONWARD}), 10, 0.01);
    ck_assert_double_eq_tol(step_median(&times, (struct turn){.after = ONWARD + 1}), 10, 0.01);
}

static const struct {
    double seconds[MOST];
    double latest, confirmed;
    int seen, held;
} JAMS[] = {
    {{10, 10, 10, 10, 30}, 3, 1, 0, 0},
    {{10, 10, 10, 10, 10, 20, 40, 30}, 3, 2, 1, 1},
    {{10, 20, 10, 20, 10, 10, 10}, 1, 1, 2, 0},
    {{10, 10, 10, 10, 10, 5, 8, 4}, 0.4, 0.8, 0, 0},
};

START_TEST(the_newest_passages_bear_out_a_jam)
{
    struct step_times times = learn(JAMS[_i].seconds);
    ck_assert_double_eq_tol(ratio_of(times.latest), JAMS[_i].latest, 1e-3);
    ck_assert_double_eq_tol(ratio_of(times.confirmed), JAMS[_i].confirmed, 1e-3);
    ck_assert_int_eq(times.jams_seen, JAMS[_i].seen);
    ck_assert_int_eq(times.jams_held, JAMS[_i].held);
}

/* Each step has a median of 10 s, a mean of 11 s and a deviation of 2 s. */
static const struct {
    int steps;
    double likeness;
    double setback, setback_chance;
    struct arrival arrival;
} TRIPS[] = {
    {0, 0.2, 0, 0, {0, 0}},
    {1, 0.2, 0, 0, {10, 13}},
    /* The median gains 4 * 0.75^5 s. Deviations add in squares, or if steps are alike, outright. */
    {4, 0, 0, 0, {40.949, 40.949 + 1.5 * 4}},
    {4, 1, 0, 0, {40.949, 40.949 + 1.5 * 8}},
    /* However long, what one trip in twenty meets is beyond the 90th percentile. */
    {1, 0, 100, 0.05, {10, 13}},
    /* Where one in five meets 10 s, their median is 10 / sqrt(1.2) s, and hypot(3, 9.129) = 9.609.
     */
    {1, 0, 2, 0.2, {10, 19.609}},
};

START_TEST(steps_add_up_to_a_trip)
{
    struct trip_time trip = {0};
    for (int i = 0; i < TRIPS[_i].steps; i++)
        trip_time_add_step(&trip, 10, 1, 2);
    trip_time_add_setback(&trip, TRIPS[_i].setback, TRIPS[_i].setback_chance);
    trip_time_add(&trip, (struct trip_time){.extra_seconds = 100});
    struct arrival arrival = trip_arrival(&trip, (struct calibration){TRIPS[_i].likeness, 5, 1.5});
    ck_assert_double_eq_tol(arrival.median, 100 + TRIPS[_i].arrival.median, 1e-3);
    ck_assert_double_eq_tol(arrival.p90, 100 + TRIPS[_i].arrival.p90, 1e-3);
}

/* Ten trips of two steps, each one deviation off, weigh as much as the prior of 0.2 and 1.3. */
static const struct {
    int second_sign;
    struct calibration calibration;
} CALIBRATIONS[] = {
    /* They are 5 s off, where a likeness of 0.6 gives a deviation of sqrt(20) s. */
    {+1, {0.6, 5, (1.118 + 1.3) / 2}},
    {-1, {0, 5, 1.3 / 2}},
};

START_TEST(a_site_is_calibrated_on_its_trips)
{
    struct step_times times = {.median = 10, .spread = RATIO_UNIT / 4, .overfit = RATIO_UNIT};
    struct driven_trip trips[10] = {0};
    for (int i = 0; i < 10; i++) {
        double error = i % 2 ? 2.5 : -2.5;
        driven_trip_add_step(&trips[i], &times, 10, 10 + error);
        driven_trip_add_step(&trips[i], &times, 10, 10 + CALIBRATIONS[_i].second_sign * error);
    }
    struct calibration found = calibrate(trips, 10);
    ck_assert_double_eq(found.skew_power, CALIBRATIONS[_i].calibration.skew_power);
    ck_assert_double_eq_tol(found.likeness, CALIBRATIONS[_i].calibration.likeness, 1e-3);
    ck_assert_double_eq_tol(found.p90_deviations, CALIBRATIONS[_i].calibration.p90_deviations,
                            1e-3);
}

/* The one step from A to B. */
static const struct {
    const char *runs;
    struct arrival arrival;
} ROUTES[] = {
    /* Times that never vary teach no calibration: 1.3 deviations of 2.5 / sqrt(4) s. */
    {"4x A B=10", {10, 11.625}},
    /* A guess of 6 s is off by 35%. */
    {"A B; C D=4 B=8", {6, 6 + 1.3 * 2.1}},
    {"A B", {0, 0}},
    /* A robot that turns back has stopped, and one that drives on has not. */
    {"60x A B=10 C=5; 4x A B=20 A=5", {19.877, NAN}},
};

START_TEST(a_route_is_timed_from_its_episodes)
{
    g_autoptr(Stages) stages = stages_new(ROUTES[_i].runs, "B", NULL);
    uint32_t action = action_of(stages, "A", "B");
    struct arrival arrival = arrival_of(
        &stages->knowledge,
        trip_time_of(stages->prices, &stages->knowledge,
                     (struct stretch){.moves = moves_of(stages->memory->topology, action)},
                     quote_of(stages->prices, action)->seconds));
    ck_assert_double_eq_tol(arrival.median, ROUTES[_i].arrival.median, 0.02);
    if (!isnan(ROUTES[_i].arrival.p90))
        ck_assert_double_eq_tol(arrival.p90, ROUTES[_i].arrival.p90, 0.02);
}

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_step_has_a_median_and_a_spread, 0, G_N_ELEMENTS(SPREADS));
    tcase_add_test(tests, a_rare_turn_is_believed_in_part);
    tcase_add_loop_test(tests, the_newest_passages_bear_out_a_jam, 0, G_N_ELEMENTS(JAMS));
    tcase_add_loop_test(tests, steps_add_up_to_a_trip, 0, G_N_ELEMENTS(TRIPS));
    tcase_add_loop_test(tests, a_site_is_calibrated_on_its_trips, 0, G_N_ELEMENTS(CALIBRATIONS));
    tcase_add_loop_test(tests, a_route_is_timed_from_its_episodes, 0, G_N_ELEMENTS(ROUTES));
}
