/* The routers that enad is compared with: Dijkstra's algorithm under several costs. */
#pragma once

#include "client/replay/roads.h"
#include "client/replay/trips.h"

typedef enum {
    ROUTER_ENAD,
    ROUTER_SHORTEST,
    ROUTER_MEAN_TIMES,
    /* Mean times, with the time lost in failed tries shared among the traversals. */
    ROUTER_MEAN_WITH_FAILURES,
    /* The first of the moving averages, in the order of Average. */
    ROUTER_AVERAGES,
    ROUTER_COUNT = ROUTER_AVERAGES + AVERAGE_COUNT,
} Router;

typedef struct {
    /* Interned names. NULL if the router does not arrive. */
    GPtrArray *nodes;
    double seconds;
} Plan;

static inline void plan_clear(Plan *plan)
{
    g_clear_pointer(&plan->nodes, g_ptr_array_unref);
}

Plan baseline_plan(const Roads *roads, Router router, const Trip *trip);

/* What the router expects a road to take on that trip. */
double baseline_seconds(const Roads *roads, Router router, const Trip *trip, const Road *road);
