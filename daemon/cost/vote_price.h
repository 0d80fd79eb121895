/* Where nothing is timed the vote is the only evidence of quality, and it sets the price: the
 * cheapest route is the one that the episodes make likeliest. */
#pragma once

#include <math.h>
#include <stdbool.h>

/* One action's vote `own`, of `total` at its node, and its `share` of all tries there. Returns how
 * surprising it would be for a robot on its way to the goal to take it. */
static inline double surprise(double own, double total, double share)
{
    return log((total + 1) / (own + share));
}

/* The factor on an action's price where nothing is in seconds. Each step counts for something too,
 * and the more the fewer episodes vote. */
static inline double unscaled_vote_factor(double own, double total, double share)
{
    return 1 / sqrt(total + 1) + surprise(own, total, share);
}
