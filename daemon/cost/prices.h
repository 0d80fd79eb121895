/* What every action costs in one context at one departure time, in arrays for the stages that
 * follow. */
#pragma once

#include "daemon/cost/quote.h"

struct prices {
    uint64_t topology_serial;
    bool counts_trips;
    struct conditions conditions;
    /* Per action: a struct quote; its traits; and its share of the tries at its node, where
     * the vote needs that. */
    struct pages quotes;
    uint8_t *traits;
    struct pages shares;
    /* Per outcome, its chance among those of its action that lead on. */
    struct pages chances;
    /* Per arrival of the topology, step_cost where no episode votes; and at most the least. */
    double *step_costs;
    double cheapest_step;
    /* The traits that some action has. */
    uint8_t any_traits;
    /* For the next update: the estimates' stamps, and what each action adds to the sums. */
    uint32_t *stamps[LAYER_COUNT];
    struct pages terms;
    struct site_sums {
        struct scale_sums scale;
        uint64_t untimed_tries;
        uint64_t untimed_slips;
    } sums;
    size_t bytes;
};

/* `old` may be any earlier prices for the same tags, or NULL. It only saves time. */
struct prices *prices_update(const struct prices *old, const struct knowledge *knowledge,
                             int64_t depart_us, uint8_t hour_of_week);
void prices_free(struct prices *prices);

/* Other prices for every action, which the caller frees: as if nothing were disrupted, and for a
 * trial. */
double *prices_as_usual(const struct prices *prices, const struct knowledge *knowledge);
double *prices_on_trial(const struct prices *prices, const struct knowledge *knowledge,
                        struct arrivals arrivals);

static inline const struct quote *quote_of(const struct prices *prices, uint32_t action)
{
    return PAGES_GET(&prices->quotes, struct quote, action);
}

static inline double outcome_chance(const struct prices *prices, uint32_t outcome)
{
    return *PAGES_GET(&prices->chances, double, outcome);
}

static inline double move_chance(const struct prices *prices, const struct topology *topology,
                                 uint32_t move)
{
    return outcome_chance(prices, topology->outcomes[move]);
}

static inline double share_of(const struct prices *prices, uint32_t action)
{
    return *PAGES_GET(&prices->shares, double, action);
}

/* The cost of repeating an action until it makes a move of this chance, as if no other took the
 * robot anywhere. That is exact unless the action forks. */
static inline double step_cost(double price, double chance)
{
    return chance > 0 ? with_retries(price, chance) : INFINITY;
}
