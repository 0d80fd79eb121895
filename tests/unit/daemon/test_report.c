#include "daemon/report/demand.h"
#include "daemon/report/past_trips.h"
#include "daemon/report/study.h"
#include "tests/unit/suite.h"

static const struct {
    uint32_t times[10];
    uint32_t count;
    uint32_t percent;
    uint32_t expected;
} PERCENTILES[] = {
    {{0}, 0, 50, 0},
    {{7}, 1, 90, 7},
    {{9, 3}, 2, 50, 3},
    {{9, 3, 5}, 3, 50, 5},
    {{9, 3, 5}, 3, 0, 3},
    {{4, 4, 4, 4, 9}, 5, 50, 4},
    {{10, 9, 8, 7, 6, 5, 4, 3, 2, 1}, 10, 90, 9},
    {{10, 9, 8, 7, 6, 5, 4, 3, 2, 1}, 10, 91, 10},
    {{UINT32_MAX, 1, UINT32_MAX}, 3, 50, UINT32_MAX},
};

START_TEST(a_percentile_is_one_of_the_times)
{
    uint32_t times[G_N_ELEMENTS(PERCENTILES[_i].times)];
    memcpy(times, PERCENTILES[_i].times, sizeof(times));
    ck_assert_uint_eq(
        times_percentile((struct times){times, PERCENTILES[_i].count}, PERCENTILES[_i].percent),
        PERCENTILES[_i].expected);
}

START_TEST(a_reservoir_favours_neither_early_nor_even_items)
{
    enum {
        ROOM = 1000,
        ITEMS = 100000
    };
    uint32_t kept[ROOM] = {0};
    for (uint32_t item = 0; item < ITEMS; item++)
        if (reservoir_place(item, ROOM) < ROOM)
            kept[reservoir_place(item, ROOM)] = item;
    double odd = 0;
    for (uint32_t i = 0; i < ROOM; i++)
        odd += kept[i] % 2;
    ck_assert_double_eq_tol(odd / ROOM, 0.5, 0.05);
    ck_assert_double_eq_tol(times_median((struct times){kept, ROOM}), ITEMS / 2.0, ITEMS / 20.0);
}

/* A letter is a day: `.` as usual, `s` half as slow again, `t` a tenth slower, `f` half of the
 * passages fail, and `r` one in fifty does. */
static GArray *observe_days(const char *days, uint32_t per_day)
{
    GArray *passages = g_array_new(false, false, sizeof(struct observation));
    for (uint8_t day = 0; days[day]; day++) {
        for (uint32_t i = 0; i < per_day; i++) {
            uint32_t usual = days[day] == 's' ? 15000 : days[day] == 't' ? 11000 : 10000;
            struct observation passage = {
                usual + i % 7 * 100, day, (uint8_t)(day % DAYS_A_WEEK * HOURS_A_DAY),
                (days[day] == 'f' && i % 2) || (days[day] == 'r' && i % 50 == 0)};
            g_array_append_val(passages, passage);
        }
    }
    return passages;
}

static struct observations observations_of(const GArray *passages)
{
    return (struct observations){(struct observation *)passages->data, passages->len};
}

static const struct {
    const char *first;
    const char *second;
    uint32_t per_day;
    /* Signs. */
    int time;
    int failures;
} CONTRASTS[] = {
    {".......", ".......", 20, 0, 0},
    {".......", "sssssss", 20, +1, 0},
    {"sssssss", ".......", 20, -1, 0},
    {".......", "..sssss", 20, +1, 0},
    {".......", "fffffff", 20, 0, +1},
    {"fffffff", "sssssss", 20, +1, -1},
    {".", "s", 20, +1, 0},
    /* Too slight, too few, and one bad day. */
    {".......", "ttttttt", 1000, 0, 0},
    {".......", "rrrrrrr", 1000, 0, 0},
    {"..", "ss", 2, 0, 0},
    {".......", "...f...", 1000, 0, 0},
    {".......", "", 20, 0, 0},
};

static int sign_of(double score)
{
    return (score > 0) - (score < 0);
}

START_TEST(only_a_sure_and_lasting_difference_counts)
{
    g_autoptr(GArray) first = observe_days(CONTRASTS[_i].first, CONTRASTS[_i].per_day);
    g_autoptr(GArray) second = observe_days(CONTRASTS[_i].second, CONTRASTS[_i].per_day);
    struct contrast contrast =
        contrast_groups(observations_of(first), observations_of(second), noise_limit(100), 1);
    ck_assert_int_eq(sign_of(contrast.time), CONTRASTS[_i].time);
    ck_assert_int_eq(sign_of(contrast.failures), CONTRASTS[_i].failures);
}

static const struct {
    const char *days;
    size_t count;
    uint32_t first;
} WEEKS[] = {
    {"....s......s......s..", 1, 4},
    {"f.....ff.....ff.....f", 2, 0},
    {"....s......s..", 0, 0},
    {"....f................", 0, 0},
};

START_TEST(a_bad_weekday_was_bad_in_three_weeks)
{
    g_autoptr(GArray) passages = observe_days(WEEKS[_i].days, 30);
    uint32_t weekdays[DAYS_A_WEEK] = {0};
    ck_assert_uint_eq(find_bad_weekdays(observations_of(passages), weekdays), WEEKS[_i].count);
    ck_assert_uint_eq(weekdays[0], WEEKS[_i].first);
}

static const struct {
    const char *path;
    char turn;
} PATHS[] = {
    {"AB", 'B'},    {"ABCD", 'D'}, {"ABA", 'B'},     {"ABCDCBA", 'D'},
    {"ABCDA", 'C'}, {"ABCA", 'B'}, {"XABCDAY", 'C'},
};

START_TEST(a_trip_ends_halfway_round_a_loop)
{
    const char *path = PATHS[_i].path;
    g_autoptr(GArray) nodes = id_array_new();
    for (const char *node = path; *node; node++)
        id_array_add(nodes, (uint8_t)*node);
    uint32_t visits[UINT8_MAX] = {0};
    ck_assert_int_eq(path[find_turning_point(ids_of(nodes), visits)], PATHS[_i].turn);
    ck_assert_mem_eq(visits, (uint32_t[UINT8_MAX]){0}, sizeof(visits));
}

static const uint32_t GOAL_LIMITS[] = {2, 7, 30, 31};

START_TEST(a_sample_of_goals_stands_for_all_trips)
{
    enum {
        GOALS = 30
    };
    g_autoptr(GArray) demands = g_array_new(false, false, sizeof(struct demand));
    for (uint32_t goal = 1; goal <= GOALS; goal++)
        for (uint32_t start = 1; start <= 2; start++)
            g_array_append_vals(demands, &(struct demand){goal, start, .trips = goal}, 1);
    g_autoptr(GArray) goals = demand_sample(demands, GOAL_LIMITS[_i]);
    double trips = 0;
    FOR_EACH_ELEMENT (struct goal_demand, goal, goals)
        trips += goal->weight * (double)goal->trips;
    struct goal_demand commonest = g_array_index(goals, struct goal_demand, 0);
    ck_assert_uint_eq(goals->len, MIN(GOAL_LIMITS[_i], GOALS));
    ck_assert_double_eq_tol(trips, GOALS * (GOALS + 1), 1e-9);
    ck_assert(commonest.at->goal == GOALS && commonest.count == 2 && commonest.weight == 1);
}

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_percentile_is_one_of_the_times, 0, G_N_ELEMENTS(PERCENTILES));
    tcase_add_test(tests, a_reservoir_favours_neither_early_nor_even_items);
    tcase_add_loop_test(tests, only_a_sure_and_lasting_difference_counts, 0,
                        G_N_ELEMENTS(CONTRASTS));
    tcase_add_loop_test(tests, a_bad_weekday_was_bad_in_three_weeks, 0, G_N_ELEMENTS(WEEKS));
    tcase_add_loop_test(tests, a_trip_ends_halfway_round_a_loop, 0, G_N_ELEMENTS(PATHS));
    tcase_add_loop_test(tests, a_sample_of_goals_stands_for_all_trips, 0,
                        G_N_ELEMENTS(GOAL_LIMITS));
}
