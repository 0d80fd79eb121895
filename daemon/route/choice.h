/* The default rule's choice: the least cost to the goal, and among equals the vote. */
#pragma once

#include "daemon/route/option.h"

/* A move with its end, so that following a route waits for memory once a step. */
struct hop {
    uint32_t move;
    uint32_t next;
};

/* All that the rule needs to choose at any node on the way to some goals. */
struct policy {
    struct network network;
    /* Per node. */
    const double *cost_to_go;
    /* Per node, what is chosen there; zeros until someone has asked. */
    _Atomic struct hop *hops;
};

/* Weighs the actions at a node that is no goal, and returns the winner or NULL. For `available`
 * see options_list. */
const struct option *policy_choose(const struct policy *policy, uint32_t node,
                                   const struct ids *available, GArray *options);

/* What routes do at a node; zeros at a goal and where there is no way on. */
struct hop policy_hop(const struct policy *policy, uint32_t node);

/* Appends the moves from a node to a goal. */
void policy_list_moves(const struct policy *policy, uint32_t node, GArray *moves);

/* Appends a first step, and the steps after it up to a goal. */
void policy_follow(const struct policy *policy, const struct option *first, GArray *steps);
