#include "daemon/plan/comparison.h"

#include "daemon/plan/incident.h"

/* Forgetting episodes moves other prices too, so a step is decisive only with some to spare. */
static const double DECISIVE_MARGIN = 1.25;

/* A step that stands out from the others of its way, and by how much. */
struct outlier {
    const struct option *step;
    double amount;
};

/* A way's prices, before any vote. */
struct totals {
    double price;
    double failure_price;
    uint8_t traits;
    struct outlier least_reliable;
    struct outlier longest;
    /* Timed edges, against what the map suggests. */
    struct outlier slower_than_map;
    struct outlier quicker_than_map;
};

double way_seconds(const struct prices *prices, struct way way)
{
    double seconds = 0;
    for (uint32_t i = 0; i < way.count; i++)
        seconds += quote_of(prices, way.steps[i].action)->seconds;
    return seconds;
}

static void consider(struct outlier *outlier, const struct option *step, double amount)
{
    if (amount > outlier->amount)
        *outlier = (struct outlier){step, amount};
}

static struct totals add_up(const struct costs *costs, struct way way)
{
    struct totals totals = {0};
    for (const struct option *step = way.steps; step < way.steps + way.count; step++) {
        const struct quote *quote = quote_of(costs->prices, step->action);
        uint8_t traits = costs->prices->traits[step->action];
        bool is_timed_edge =
            traits & TRAIT_TIMED && edge_of(costs->knowledge.topology, step->action);
        totals.price += quote->price;
        totals.traits |= traits;
        consider(&totals.longest, step, quote->seconds);
        if (!(traits & TRAIT_FAILS) && !is_timed_edge)
            continue;
        struct full_quote full = costs_quote(costs, step->action);
        totals.failure_price += full.failure_price;
        consider(&totals.least_reliable, step, full.failure_price);
        consider(&totals.slower_than_map, step, is_timed_edge ? quote->price - full.guess : 0);
        consider(&totals.quicker_than_map, step, is_timed_edge ? full.guess - quote->price : 0);
    }
    return totals;
}

/* The episodes that took the action or its reverse, from which it would take its time. */
static void note_all_runs(const struct query *query, uint32_t action, bool with_reverse,
                          Enad__V1__Decision *decision)
{
    const struct topology *topology = query->memory->topology;
    g_autoptr(GArray) moves = id_array_new();
    uint32_t actions[] = {action, topology->reverses[action]};
    for (int i = 0; i < (with_reverse && actions[1] ? 2 : 1); i++)
        FOR_EACH_ID (move, moves_of(topology, actions[i]))
            id_array_add(moves, move);
    decision->decisive_moves = pool_copy_array(query->pool, moves);
    decision->n_decisive_moves = moves->len;
}

static struct verdict blame_failures(const struct query *query, const struct option *step)
{
    const struct estimates *estimates = query->costs.knowledge.layers[LAYER_ACTIVE];
    uint32_t tries = estimates_action_tries(estimates, query->memory->topology, step->action);
    uint32_t successes = estimates_tries(estimates, step->move);
    char *span = name_span(query, step->action);
    return (struct verdict){
        DECIDED_BY(FAILURES),
        successes < tries
            ? pool_printf(query->pool, "is unreliable: %s failed on %u of %u tries", span,
                          tries - successes, tries)
            : pool_printf(query->pool, "is unreliable: %s has been failing the other way", span)};
}

/* Where the times come from, as a clause to append. */
static char *find_telling_step(const struct comparison *comparison, const struct totals *winner,
                               const struct totals *loser, Enad__V1__Decision *decision)
{
    const struct query *query = comparison->query;
    uint32_t first = comparison->winner.steps->action;
    if (!edge_of(query->memory->topology, first) &&
        query->costs.prices->traits[first] & TRAIT_TIMED)
        note_all_runs(query, first, false, decision);
    struct outlier outlier = loser->slower_than_map.amount >= winner->quicker_than_map.amount
                                 ? loser->slower_than_map
                                 : winner->quicker_than_map;
    if (outlier.step && outlier.amount > DECISIVE_MARGIN * (loser->price - winner->price)) {
        struct full_quote full = costs_quote(&query->costs, outlier.step->action);
        note_all_runs(query, outlier.step->action, true, decision);
        return pool_printf(query->pool, ": %s takes %s, where the map suggests %s",
                           name_span(query, outlier.step->action),
                           word_seconds(full.quote.seconds, query->pool),
                           word_seconds(full.guess, query->pool));
    }
    if (comparison->loser.count == 1 || !loser->longest.step)
        return "";
    return pool_printf(query->pool, ", and is longest from %s (%s)",
                       name_span(query, loser->longest.step->action),
                       word_seconds(loser->longest.amount, query->pool));
}

static struct verdict blame_times(const struct comparison *comparison, const struct totals *winner,
                                  const struct totals *loser, Enad__V1__Decision *decision)
{
    const struct prices *prices = comparison->query->costs.prices;
    struct pool *pool = comparison->query->pool;
    double rest = way_seconds(prices, comparison->rest);
    double ours = way_seconds(prices, comparison->winner) + rest;
    double theirs = way_seconds(prices, comparison->loser) + rest;
    char *times = pool_printf(pool, "%s to the goal against %s", word_seconds(theirs, pool),
                              word_seconds(ours, pool));
    if (!((winner->traits | loser->traits) & TRAIT_TIMED))
        return (struct verdict){DECIDED_BY(MAP), pool_printf(pool, "is guessed to take %s", times)};
    if (!clearly_less(ours, theirs))
        return (struct verdict){
            DECIDED_BY(TIMES),
            pool_printf(pool, "may take %s, but too few runs bear that out", times)};
    return (struct verdict){DECIDED_BY(TIMES),
                            pool_printf(pool, "takes %s%s", times,
                                        find_telling_step(comparison, winner, loser, decision))};
}

struct verdict compare_ways(const struct comparison *comparison, Enad__V1__Decision *decision)
{
    const struct query *query = comparison->query;
    const struct conditions *conditions = &query->costs.prices->conditions;
    struct totals winner = add_up(&query->costs, comparison->winner);
    struct totals loser = add_up(&query->costs, comparison->loser);
    const struct option *ours = comparison->winner.steps;
    const struct option *theirs = comparison->loser.steps;
    bool votes_count =
        (winner.traits | loser.traits) & TRAIT_UNMEASURED || query->selection.has_goal_episodes;
    if (!clearly_less(winner.price, loser.price))
        return votes_count && (!conditions->is_random || ours->layer == LAYER_PREFERRED)
                   ? judge_votes(ours, theirs, query->pool)
                   : (struct verdict){DECIDED_BY(FAILURES),
                                      "can end in a worse place than it is meant to"};
    if (loser.least_reliable.step &&
        loser.price - loser.failure_price <= winner.price - winner.failure_price)
        return blame_failures(query, loser.least_reliable.step);
    bool is_surveyed =
        conditions->departure.scale.is_in_seconds && query->memory->topology->lengths;
    if ((winner.traits | loser.traits) & TRAIT_TIMED ||
        (is_surveyed && way_seconds(query->costs.prices, comparison->loser) > 0))
        return blame_times(comparison, &winner, &loser, decision);
    if (is_surveyed)
        return (struct verdict){DECIDED_BY(MAP), "is the longer way"};
    if ((!conditions->is_random && theirs->vote < ours->vote) ||
        comparison->loser.count <= comparison->winner.count)
        return judge_votes(ours, theirs, query->pool);
    return (struct verdict){DECIDED_BY(STEPS),
                            pool_printf(query->pool, "takes %u steps to the goal against %u",
                                        comparison->loser.count + comparison->rest.count,
                                        comparison->winner.count + comparison->rest.count)};
}
