/* The routers that enad is compared with: Dijkstra's algorithm under three costs. */
#pragma once

#include "client/replay/roads.h"

typedef enum {
    ROUTER_ENAD,
    ROUTER_SHORTEST,
    ROUTER_MEAN_TIMES,
    /* Mean times, with the time lost in failed tries shared among the traversals. */
    ROUTER_MEAN_WITH_FAILURES,
    ROUTER_COUNT,
} Router;

typedef struct {
    /* Interned names. NULL if the router does not arrive. */
    GPtrArray *nodes;
    double seconds;
} Plan;

/* Remembers its search for the last goal. */
typedef struct {
    const Roads *roads;
    Router router;
    const Junction *goal;
    /* By junction. */
    const Road **next_road;
    double *costs;
    /* The junctions from which the search goes on. */
    GTree *frontier;
} Baseline;

Plan baseline_plan(Baseline *baseline, const char *start, const char *goal);
void baseline_clear(Baseline *baseline);
