/* The routes from many starts to one goal. They soon run together, so each part that they share is
 * summed once. */
#pragma once

#include "daemon/plan/leg.h"
#include "daemon/route/exits.h"

struct route_sums {
    struct forecast forecast;
    struct trip_time time;
    /* The robot may leave the route, so these sums are not the whole story. */
    bool forks;
};

struct route_tree {
    const struct leg *leg;
    const struct exits *exits;
    /* Per node: 0, ON_ROUTE, or the number of a junction. */
    uint16_t *marks;
    /* Of struct junction. */
    GArray *junctions;
    GArray *moves;
};

/* The leg has no delays. */
struct route_tree route_tree_new(const struct leg *leg, const struct exits *exits);
void route_tree_clear(struct route_tree *tree);

/* Adds the route from a node with a way on, for at most 10,000 nodes. It returns false if that
 * takes votes, and the leg has none. */
bool route_tree_add(struct route_tree *tree, uint32_t start);

/* Once all have been added. */
struct route_sums route_tree_sum(struct route_tree *tree, uint32_t start);
