/* What each try costs in one context, in flat arrays for the stages that follow. */
#pragma once

#include "daemon/cost/estimates.h"

enum trait {
    /* An active episode took it, or the map offers it. */
    TRAIT_TAKEN = 1,
    /* It has several outcomes, */
    TRAIT_UNCERTAIN = 2,
    /* and more than one of them is another node. */
    TRAIT_FORKS = 4,
    TRAIT_TIMED = 8,
    /* Nothing says how long it takes, so the vote may set its price. */
    TRAIT_UNMEASURED = 16,
};

struct prices {
    /* Per action: what one try counts for in a choice, and how long it is expected to take. The
     * latter is 0 where there is nothing to go by. */
    double *per_try;
    double *seconds;
    /* The standard error of its time. */
    float *noise;
    uint8_t *traits;
    /* Per move, its share of the action's tries: for choosing, and for forecasts. */
    double *chances;
    double *true_chances;
    /* What an untimed step of unknown length is taken to cost. */
    double typical_step;
    /* The traits that some taken action has. */
    uint8_t any_traits;
    size_t bytes;
};

struct prices *prices_new(const struct topology *topology, const struct estimates *estimates);
void prices_free(struct prices *prices);

/* The price of an outcome with no way on. A robot that lost track of where it is usually gets going
 * again. One in a dead end does not. */
static inline double penalty_for(const struct prices *prices, uint32_t end)
{
    return (end == NOWHERE ? 100 : 1000) * prices->typical_step;
}

/* The expected total of trying until a try is the last, if each adds `amount` and is the last with
 * this chance. */
static inline double with_retries(double amount, double chance)
{
    return amount / chance;
}
