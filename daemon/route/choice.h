/* The default rule's choice: the least cost to the goal, and among equals the vote. */
#pragma once

#include "daemon/route/option.h"

/* All that the rule needs to choose at any node on the way to some goals. */
struct policy {
    struct network network;
    /* Per node. */
    const double *cost_to_go;
    /* Per node, the move that is chosen there, or 0 until someone has asked. */
    _Atomic uint32_t *moves;
};

/* Weighs the actions at a node that is no goal, and returns the winner or NULL. For `available`
 * see options_list. */
const struct option *policy_choose(const struct policy *policy, uint32_t node,
                                   const struct ids *available, GArray *options);

/* The move that routes make at a node, or 0 at a goal and where there is no way on. */
uint32_t policy_move(const struct policy *policy, uint32_t node);

/* Appends a first step, and the steps after it up to a goal. */
void policy_follow(const struct policy *policy, const struct option *first, GArray *steps);
