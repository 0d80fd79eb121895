/* In which order to visit some stops, and at which of its points each. A trip ends at its last
 * stop, and costs may differ by direction. */
#pragma once

#include <stddef.h>
#include <stdint.h>

enum {
    /* The order of so many is the cheapest of all. */
    MAX_EXACT_STOPS = 12
};

#define NO_POINT UINT32_MAX

struct stop_costs {
    /* Stop i has the points from first_points[i] up to first_points[i + 1]. */
    const uint32_t *first_points;
    uint32_t point_count;
    /* A row for each point and a last one for the start, each with a cost to every point. It is
     * INFINITY where there is no way. */
    const double *table;
};

struct stop_visit {
    uint32_t stop;
    /* NO_POINT from the first stop on that cannot be reached. */
    uint32_t point;
};

static inline double stop_cost(const struct stop_costs *costs, uint32_t from, uint32_t to)
{
    return costs->table[(size_t)from * costs->point_count + to];
}

/* Each sets off from a row of the table, and returns the cost of the whole trip. */

/* Keeps the order. */
double choose_points(const struct stop_costs *costs, uint32_t from, struct stop_visit *visits,
                     uint32_t count);

/* The result is never dearer than the given order. So a robot that gives the last result again at
 * each step is ever nearer to the end. */
double choose_order(const struct stop_costs *costs, uint32_t from, struct stop_visit *visits,
                    uint32_t count);
