#include "daemon/route/stop_order.h"

#include "daemon/route/network.h"

enum {
    /* A large tour is begun at each of so many of the nearest stops. */
    OPENINGS = 8,
    MAX_ROUNDS = 32,
    SHORT_STRETCH = 3,
};

#define FOR_EACH_POINT(point, costs, stop)                                                         \
    for (uint32_t point = (costs)->first_points[stop];                                             \
         (point) < (costs)->first_points[(stop) + 1]; (point)++)

/* The cheapest way so far to a point, and the point before it. */
struct approach {
    double cost;
    uint32_t previous;
};

/* The best of a stop's points from which to go on to `next`, or to end if that is NO_POINT. */
static struct approach best_approach(const struct stop_costs *costs, const struct approach *known,
                                     uint32_t stop, uint32_t next)
{
    struct approach best = {INFINITY, NO_POINT};
    FOR_EACH_POINT (point, costs, stop) {
        double cost = known[point].cost + (next == NO_POINT ? 0 : stop_cost(costs, point, next));
        if (clearly_less(cost, best.cost))
            best = (struct approach){cost, point};
    }
    return best;
}

double choose_points(const struct stop_costs *costs, uint32_t from, struct stop_visit *visits,
                     uint32_t count)
{
    g_autofree struct approach *known = g_new0(struct approach, costs->point_count);
    struct approach end = {0, NO_POINT};
    uint32_t reached = 0;
    for (; reached < count; reached++) {
        FOR_EACH_POINT (point, costs, visits[reached].stop)
            known[point] = reached ? best_approach(costs, known, visits[reached - 1].stop, point)
                                   : (struct approach){stop_cost(costs, from, point), NO_POINT};
        struct approach further = best_approach(costs, known, visits[reached].stop, NO_POINT);
        if (isinf(further.cost))
            break;
        end = further;
    }
    uint32_t point = end.previous;
    for (uint32_t i = count; i-- > 0;) {
        visits[i].point = i < reached ? point : NO_POINT;
        point = i < reached ? known[point].previous : point;
    }
    return reached == count ? end.cost : INFINITY;
}

/* Held and Karp's table. A set has bit i for stop `stops[i]`. */
struct subsets {
    const struct stop_costs *costs;
    uint32_t stops[MAX_EXACT_STOPS];
    /* Per set, and per point of the other stops: the least cost of visiting the set from there. */
    double *rests;
};

static double *rests_of(const struct subsets *subsets, uint32_t set)
{
    return subsets->rests + (size_t)set * subsets->costs->point_count;
}

static double cheapest_visit(const struct subsets *subsets, uint32_t from, uint32_t set)
{
    double least = set ? INFINITY : 0;
    for (uint32_t left = set; left; left &= left - 1) {
        const double *rests = rests_of(subsets, set ^ (left & -left));
        FOR_EACH_POINT (point, subsets->costs, subsets->stops[__builtin_ctz(left)])
            least = MIN(least, stop_cost(subsets->costs, from, point) + rests[point]);
    }
    return least;
}

/* Of the visits that begin a cheapest order, the nearest and then the lowest point. Takes its stop
 * out of the set. */
static struct stop_visit take_first_visit(const struct subsets *subsets, uint32_t from,
                                          uint32_t *set)
{
    double least = cheapest_visit(subsets, from, *set);
    struct stop_visit best = {.point = NO_POINT};
    double nearest = INFINITY;
    uint32_t rest = 0;
    for (uint32_t left = *set; left; left &= left - 1) {
        uint32_t stop = subsets->stops[__builtin_ctz(left)];
        uint32_t others = *set ^ (left & -left);
        FOR_EACH_POINT (point, subsets->costs, stop) {
            double cost = stop_cost(subsets->costs, from, point);
            if (clearly_less(least, cost + rests_of(subsets, others)[point]) ||
                clearly_less(nearest, cost) || (!clearly_less(cost, nearest) && point > best.point))
                continue;
            best = (struct stop_visit){stop, point};
            nearest = cost;
            rest = others;
        }
    }
    *set = rest;
    return best;
}

/* Leaves the visits alone if there is no order. */
static double order_exactly(const struct stop_costs *costs, uint32_t from,
                            struct stop_visit *visits, uint32_t count)
{
    g_autofree double *rests = g_new(double, (size_t)costs->point_count << count);
    struct subsets subsets = {costs, .rests = rests};
    for (uint32_t i = 0; i < count; i++)
        subsets.stops[i] = visits[i].stop;
    uint32_t all = (1U << count) - 1;
    for (uint32_t set = 0; set < all; set++)
        for (uint32_t others = all ^ set; others; others &= others - 1)
            FOR_EACH_POINT (point, costs, subsets.stops[__builtin_ctz(others)])
                rests_of(&subsets, set)[point] = cheapest_visit(&subsets, point, set);
    double least = cheapest_visit(&subsets, from, all);
    for (uint32_t i = 0; i < count && !isinf(least); i++)
        visits[i] = take_first_visit(&subsets, i ? visits[i - 1].point : from, &all);
    return least;
}

/* A tour that is being built or improved. */
struct draft {
    const struct stop_costs *costs;
    struct stop_visit *visits;
    uint32_t count;
};

static bool can_reach(const struct stop_costs *costs, uint32_t from, uint32_t stop)
{
    FOR_EACH_POINT (point, costs, stop)
        if (!isinf(stop_cost(costs, from, point)))
            return true;
    return false;
}

/* Adds `amount` for each point from which there is no way to the stop. */
static void count_cut_off(const struct stop_costs *costs, uint32_t stop, int amount, int *cut_off)
{
    for (uint32_t point = 0; point < costs->point_count; point++)
        cut_off[point] += can_reach(costs, point, stop) ? 0 : amount;
}

/* Moves to `place` the nearest of the visits from there on, among those that cut off the fewest
 * stops. Returns whether any can be reached. */
static bool bring_nearest_forward(struct draft draft, uint32_t place, uint32_t from,
                                  const int *cut_off)
{
    uint32_t best = NO_POINT;
    uint32_t index = place;
    for (uint32_t i = place; i < draft.count; i++) {
        FOR_EACH_POINT (point, draft.costs, draft.visits[i].stop) {
            double cost = stop_cost(draft.costs, from, point);
            if (isinf(cost) || (best != NO_POINT && cut_off[point] > cut_off[best]))
                continue;
            if (best == NO_POINT || cut_off[point] < cut_off[best] ||
                clearly_less(cost, stop_cost(draft.costs, from, best)) ||
                (!clearly_less(stop_cost(draft.costs, from, best), cost) && point < best)) {
                best = point;
                index = i;
            }
        }
    }
    struct stop_visit visit = {draft.visits[index].stop, best};
    draft.visits[index] = draft.visits[place];
    draft.visits[place] = visit;
    return best != NO_POINT;
}

/* Nearest first, but for the first stop, which is the nearest after `skipped` others. */
static void order_greedily(struct draft draft, uint32_t from, uint32_t skipped)
{
    g_autofree int *cut_off = g_new0(int, draft.costs->point_count);
    for (uint32_t i = 0; i < draft.count; i++)
        count_cut_off(draft.costs, draft.visits[i].stop, +1, cut_off);
    for (uint32_t i = 0; i <= skipped; i++)
        bring_nearest_forward(draft, i, from, cut_off);
    struct stop_visit first = draft.visits[skipped];
    draft.visits[skipped] = draft.visits[0];
    draft.visits[0] = first;
    for (uint32_t i = 1; i < draft.count && draft.visits[i - 1].point != NO_POINT; i++) {
        count_cut_off(draft.costs, draft.visits[i - 1].stop, -1, cut_off);
        bring_nearest_forward(draft, i, draft.visits[i - 1].point, cut_off);
    }
}

/* Between two places in the tour. There is nothing to pay after the last. */
static double link_cost(struct draft draft, uint32_t from, uint32_t to)
{
    return to < draft.count
               ? stop_cost(draft.costs, draft.visits[from].point, draft.visits[to].point)
               : 0;
}

static void reverse(struct stop_visit *visits, uint32_t first, uint32_t last)
{
    for (; first < last; first++, last--) {
        struct stop_visit visit = visits[first];
        visits[first] = visits[last];
        visits[last] = visit;
    }
}

/* Reverses a stretch that begins at `first`, if that is cheaper (2-opt). */
static bool try_reversal(struct draft draft, uint32_t first)
{
    double forward = link_cost(draft, first - 1, first);
    double backward = 0;
    for (uint32_t last = first + 1; last < draft.count; last++) {
        forward += link_cost(draft, last - 1, last);
        backward += link_cost(draft, last, last - 1);
        if (clearly_less(link_cost(draft, first - 1, last) + backward +
                             link_cost(draft, first, last + 1),
                         forward + link_cost(draft, last, last + 1))) {
            reverse(draft.visits, first, last);
            return true;
        }
    }
    return false;
}

/* Swaps such a stretch with the one after it, which suits one-way aisles. Two long ones are tried
 * only if the first new link is a gain. */
static bool try_swap(struct draft draft, uint32_t first)
{
    double old_entry = link_cost(draft, first - 1, first);
    for (uint32_t second = first + 1; second < draft.count; second++) {
        double new_entry = link_cost(draft, first - 1, second);
        double old_links = old_entry + link_cost(draft, second - 1, second);
        bool is_promising = second - first <= SHORT_STRETCH || clearly_less(new_entry, old_entry);
        uint32_t end = is_promising ? draft.count : MIN(draft.count, second + SHORT_STRETCH);
        for (uint32_t last = second; last < end; last++) {
            if (!clearly_less(new_entry + link_cost(draft, last, first) +
                                  link_cost(draft, second - 1, last + 1),
                              old_links + link_cost(draft, last, last + 1)))
                continue;
            reverse(draft.visits, first, second - 1);
            reverse(draft.visits, second, last);
            reverse(draft.visits, first, last);
            return true;
        }
    }
    return false;
}

/* The first visit stays, so the rest does not depend on where the robot is on its way there. */
static double improve(struct draft draft, uint32_t from)
{
    uint32_t opening = draft.visits[0].point;
    double cost = opening == NO_POINT
                      ? INFINITY
                      : choose_points(draft.costs, opening, draft.visits + 1, draft.count - 1);
    for (int round = 0; round < MAX_ROUNDS && !isinf(cost); round++) {
        bool changed = false;
        for (uint32_t first = 1; first < draft.count; first++)
            changed |= try_reversal(draft, first) || try_swap(draft, first);
        if (!changed)
            break;
        cost = choose_points(draft.costs, opening, draft.visits + 1, draft.count - 1);
    }
    return isinf(cost) ? cost : stop_cost(draft.costs, from, opening) + cost;
}

double choose_order(const struct stop_costs *costs, uint32_t from, struct stop_visit *visits,
                    uint32_t count)
{
    double least = count <= MAX_EXACT_STOPS ? order_exactly(costs, from, visits, count) : INFINITY;
    if (!isinf(least))
        return least;
    choose_points(costs, from, visits, count);
    least = improve((struct draft){costs, visits, count}, from);
    g_autofree struct stop_visit *other = g_memdup2(visits, count * sizeof(*visits));
    for (uint32_t skipped = 0; skipped < MIN(OPENINGS, count); skipped++) {
        struct draft draft = {costs, other, count};
        order_greedily(draft, from, skipped);
        double cost = improve(draft, from);
        /* Where there is no order, the first of these gets to the true obstacle. */
        if (clearly_less(cost, least) || (isinf(least) && skipped == 0)) {
            memcpy(visits, other, count * sizeof(*visits));
            least = cost;
        }
    }
    return least;
}
