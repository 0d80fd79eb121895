#include "daemon/route/alternatives.h"
#include "daemon/route/stop_order.h"
#include "tests/unit/stages.h"
#include "tests/unit/suite.h"

START_TEST(delays_add_up_whatever_their_order)
{
    struct pool pool = {0};
    const struct delay given[] = {{7, .seconds = 0.1}, {3, .seconds = 2},   {7, .seconds = 0.7},
                                  {5, .seconds = 0},   {7, .seconds = 0.3}, {9, .seconds = 1}};
    struct delays whole = {0};
    delays_add(&whole, given, G_N_ELEMENTS(given), &pool);
    ck_assert_uint_eq(whole.count, 3);
    const double expected[] = {0, 0, 0, 2, 0, 0, 0, 1.1, 0, 1, 0};
    for (uint32_t action = 0; action < G_N_ELEMENTS(expected); action++)
        ck_assert_double_eq_tol(delay_seconds(whole, action), expected[action], 1e-12);
    struct delays other = {0};
    delays_add(&other, (struct delay[]){given[4], given[5], given[2], given[1], given[0]}, 5,
               &pool);
    ck_assert_uint_eq(other.signature, whole.signature);
    delays_add(&other, given, 1, &pool);
    ck_assert_uint_ne(other.signature, whole.signature);
    pool_clear(&pool);
}

enum {
    MAX_STOPS = 40,
    MAX_POINTS = 3 * MAX_STOPS,
};

struct problem {
    struct stop_costs costs;
    uint32_t first_points[MAX_STOPS + 1];
    double table[(MAX_POINTS + 1) * MAX_POINTS];
    struct stop_visit visits[MAX_STOPS];
};

/* Each stop has up to `most_points`, and some share of the ways do not exist. */
static struct problem *random_problem(int seed, uint32_t stops, int most_points, double shut)
{
    g_autoptr(GRand) random = g_rand_new_with_seed((guint32)seed);
    struct problem *problem = g_new0(struct problem, 1);
    for (uint32_t i = 0; i < stops; i++) {
        problem->first_points[i + 1] =
            problem->first_points[i] + (uint32_t)g_rand_int_range(random, 1, most_points + 1);
        problem->visits[i].stop = i;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(problem->table); i++)
        problem->table[i] =
            g_rand_double(random) < shut ? INFINITY : (double)g_rand_int_range(random, 1, 30);
    problem->costs =
        (struct stop_costs){problem->first_points, problem->first_points[stops], problem->table};
    return problem;
}

/* Of a set of stops, in any order or else by number. */
// NOLINTNEXTLINE(misc-no-recursion)
static double try_all(const struct stop_costs *costs, uint32_t from, uint32_t set, bool any_order)
{
    double least = set ? INFINITY : 0;
    for (uint32_t left = set; left; left = any_order ? left & (left - 1) : 0) {
        uint32_t stop = (uint32_t)__builtin_ctz(left);
        for (uint32_t at = costs->first_points[stop]; at < costs->first_points[stop + 1]; at++)
            least = fmin(least, stop_cost(costs, from, at) +
                                    try_all(costs, at, set ^ 1U << stop, any_order));
    }
    return least;
}

/* It also checks that each stop is made once, at a point of its own. */
static double cost_of_visits(const struct problem *problem, uint32_t count)
{
    uint64_t made = 0;
    double cost = 0;
    uint32_t from = problem->costs.point_count;
    for (const struct stop_visit *visit = problem->visits; visit < problem->visits + count;
         visit++) {
        made |= UINT64_C(1) << visit->stop;
        ck_assert(visit->point == NO_POINT ||
                  (visit->point >= problem->first_points[visit->stop] &&
                   visit->point < problem->first_points[visit->stop + 1]));
        cost += visit->point == NO_POINT || isinf(cost)
                    ? INFINITY
                    : stop_cost(&problem->costs, from, visit->point);
        from = visit->point;
    }
    ck_assert_uint_eq(made, (UINT64_C(1) << count) - 1);
    return cost;
}

START_TEST(few_stops_are_made_as_cheaply_as_by_trying_all)
{
    uint32_t count = 1 + (uint32_t)_i % 6;
    g_autofree struct problem *problem = random_problem(_i, count, 3, _i % 5 * 0.2);
    const struct stop_costs *costs = &problem->costs;
    for (int any_order = 0; any_order < 2; any_order++) {
        double cost = (any_order ? choose_order : choose_points)(costs, costs->point_count,
                                                                 problem->visits, count);
        ck_assert(cost == try_all(costs, costs->point_count, (1U << count) - 1, any_order));
        ck_assert(cost == cost_of_visits(problem, count));
    }
}

START_TEST(a_large_tour_is_never_dearer_than_the_given_order)
{
    g_autofree struct problem *problem = random_problem(_i, MAX_STOPS, 1 + _i % 3, _i % 2 * 0.1);
    const struct stop_costs *costs = &problem->costs;
    double given = choose_points(costs, costs->point_count, problem->visits, MAX_STOPS);
    double cost = choose_order(costs, costs->point_count, problem->visits, MAX_STOPS);
    ck_assert(cost == cost_of_visits(problem, MAX_STOPS));
    ck_assert(cost < given || isinf(given));
    /* The next search now finds other tours, of which none may be taken unless it is cheaper. */
    double *start = &problem->table[(size_t)costs->point_count * costs->point_count];
    for (uint32_t point = 0; point < costs->point_count; point++)
        start[point] = point == problem->visits[0].point ? start[point] : 40 - point % 30;
    ck_assert(choose_order(costs, costs->point_count, problem->visits, MAX_STOPS) <= cost);
}

/* From A to G. Each route is given by its second node. */
static const struct {
    const char *runs;
    const char *closed;
    const char *found;
} ALTERNATIVES[] = {
    {"A B=5 G=5", NULL, ""},
    {"A B=5 G=5; A E=9 G=9; A C=6 G=6; A F=10 G=10; A D=7 G=7", NULL, "CDE"},
    {"A B=5 G=5; A C=6 G=6; A D=7 G=7", "C", "D"},
    /* Up to three times as dear. */
    {"A B=5 G=5; A C=14 G=15; A D=16 G=15", NULL, "C"},
    /* Another way round a pillar is the same route. */
    {"A B=1 P=1 G=20; A C=1 P=2 G=20; A D=20 G=20", NULL, "D"},
};

START_TEST(alternatives_differ_and_come_cheapest_first)
{
    g_autoptr(Stages) stages = stages_new(ALTERNATIVES[_i].runs, "G", ALTERNATIVES[_i].closed);
    g_autoptr(GArray) moves = id_array_new();
    for (struct hop hop = {.next = node_of(stages, "A")};
         (hop = policy_hop(&stages->policy, hop.next)).move;)
        id_array_add(moves, hop.move);
    struct alternatives_task task = {&stages->policy.network, node_of(stages, "A"),
                                     stages->goals,           NULL,
                                     ids_of(moves),           &stages->pool};
    struct alternative found[3];
    uint32_t count = alternatives_find(&task, G_N_ELEMENTS(found), found);
    g_autoptr(GString) names = g_string_new(NULL);
    for (uint32_t i = 0; i < count; i++) {
        g_string_append(names, option_at(found[i].steps, 0)->name);
        g_array_unref(found[i].steps);
    }
    ck_assert_str_eq(names->str, ALTERNATIVES[_i].found);
}

void add_tests(TCase *tests)
{
    tcase_add_test(tests, delays_add_up_whatever_their_order);
    tcase_add_loop_test(tests, few_stops_are_made_as_cheaply_as_by_trying_all, 0, 60);
    tcase_add_loop_test(tests, a_large_tour_is_never_dearer_than_the_given_order, 0, 12);
    tcase_add_loop_test(tests, alternatives_differ_and_come_cheapest_first, 0,
                        G_N_ELEMENTS(ALTERNATIVES));
}
