#include "daemon/plan/comparison.h"

#include "daemon/plan/incident.h"

enum {
    /* The runs of more edges would be much of the memory, and no reason. */
    MAX_TELLING_EDGES = 4
};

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
    /* Not part of the price. */
    double delay;
    uint8_t traits;
    struct outlier least_reliable;
    struct outlier longest;
};

double way_seconds(const struct query *query, struct way way)
{
    double seconds = 0;
    for (uint32_t i = 0; i < way.count; i++)
        seconds += query_quote(query, way.steps[i].action).seconds;
    return seconds;
}

static struct verdict blame_stated_delay(const struct query *query, struct delay delay)
{
    return (struct verdict){DECIDED_BY(EXTRA_SECONDS),
                            pool_printf(query->pool, "is delayed: the request adds %s from %s",
                                        word_seconds(delay.seconds, query->pool),
                                        name_span(query, delay.action))};
}

static struct verdict blame_queue(const struct query *query, struct delay delay)
{
    const struct topology *topology = query->memory->topology;
    uint32_t end = topology->targets[delay.action];
    double robots =
        round(10 * robots_in_queue(&query->costs.knowledge, delay.action, delay.seconds)) / 10;
    return (struct verdict){
        DECIDED_BY(TRAFFIC),
        pool_printf(query->pool, "has %g robot%s ahead at '%s', adding %s on the way %s '%s'",
                    robots, robots == 1 ? "" : "s",
                    topology->node_names[topology->actions[delay.action].node],
                    word_seconds(delay.seconds, query->pool), end ? "to" : "by",
                    end ? topology->node_names[end] : topology->action_names[delay.action])};
}

static struct verdict blame_circle(const struct query *query, struct delay delay)
{
    return (struct verdict){DECIDED_BY(CIRCLING),
                            pool_printf(query->pool,
                                        "has led this robot in a circle: it went astray from %s",
                                        name_span(query, delay.action))};
}

static struct verdict (*const BLAME_DELAY[DELAY_SOURCE_COUNT])(const struct query *,
                                                               struct delay) = {
    [DELAY_STATED] = blame_stated_delay,
    [DELAY_QUEUE] = blame_queue,
    [DELAY_CIRCLE] = blame_circle,
};

static struct delay largest_delay(struct delays delays, struct way way)
{
    struct delay largest = {0};
    for (uint32_t i = 0; i < way.count; i++) {
        struct delays own = delays_of(delays, way.steps[i].action);
        for (uint32_t j = 0; j < own.count; j++)
            largest = own.at[j].seconds > largest.seconds ? own.at[j] : largest;
    }
    return largest;
}

struct verdict blame_delays(const struct query *query, struct way way)
{
    struct delay delay = largest_delay(query->delays, way);
    if (delay.action)
        return BLAME_DELAY[delay.source](query, delay);
    /* They lie where one of its steps may end by mistake. */
    return (struct verdict){
        BLAME_DELAY[query->delays.at->source](query, *query->delays.at).decided_by,
        "can end on a way that is delayed"};
}

static void consider(struct outlier *outlier, const struct option *step, double amount)
{
    if (amount > outlier->amount)
        *outlier = (struct outlier){step, amount};
}

static struct totals add_up(const struct query *query, struct way way)
{
    const struct costs *costs = &query->costs;
    struct totals totals = {0};
    for (const struct option *step = way.steps; step < way.steps + way.count; step++) {
        const struct quote *quote = quote_of(costs->prices, step->action);
        uint8_t traits = costs->prices->traits[step->action];
        totals.price += quote->price;
        totals.delay += delay_seconds(query->delays, step->action);
        totals.traits |= traits;
        consider(&totals.longest, step, quote->seconds);
        double failure_price =
            traits & TRAIT_FAILS ? costs_quote(costs, step->action).failure_price : 0;
        totals.failure_price += failure_price;
        consider(&totals.least_reliable, step, failure_price);
    }
    return totals;
}

static void add_moves(GArray *moves, const struct topology *topology, uint32_t action,
                      bool only_failures)
{
    FOR_EACH_ID (move, action ? moves_of(topology, action) : (struct ids){0})
        if (!only_failures || topology->failures[move])
            id_array_add(moves, move);
}

/* Explain will name the episodes that made them. */
static void note_moves(GArray *moves, Enad__V1__Decision *decision, struct pool *pool)
{
    id_array_make_set(moves);
    decision->decisive_moves = pool_copy_array(pool, moves);
    decision->n_decisive_moves = moves->len;
}

static uint32_t count_failures(const struct query *query, uint32_t action)
{
    const struct topology *topology = query->memory->topology;
    uint32_t failures = 0;
    FOR_EACH_ID (move, moves_of(topology, action))
        if (topology->failures[move])
            failures += estimates_tries(query->costs.knowledge.layers[LAYER_ACTIVE], move);
    return failures;
}

static struct verdict blame_failures(const struct comparison *comparison, uint32_t worst,
                                     Enad__V1__Decision *decision)
{
    const struct query *query = comparison->query;
    const struct topology *topology = query->memory->topology;
    g_autoptr(GArray) moves = id_array_new();
    for (uint32_t i = 0; i < comparison->loser.count; i++) {
        uint32_t action = comparison->loser.steps[i].action;
        if (query->costs.prices->traits[action] & TRAIT_FAILS)
            add_moves(moves, topology,
                      count_failures(query, action) ? action : topology->reverses[action], true);
    }
    note_moves(moves, decision, query->pool);
    uint32_t tries =
        estimates_action_tries(query->costs.knowledge.layers[LAYER_ACTIVE], topology, worst);
    uint32_t failures = count_failures(query, worst);
    char *span = name_span(query, worst);
    return (struct verdict){
        DECIDED_BY(FAILURES),
        failures
            ? pool_printf(query->pool, "is unreliable: %s failed on %u of %u tries", span, failures,
                          tries)
            : pool_printf(query->pool, "is unreliable: %s has been failing the other way", span)};
}

/* Adds the way's timed edges whose prices, times `sign`, exceed what the map suggests. */
static void add_surprises(GArray *outliers, const struct costs *costs, struct way way, int sign)
{
    for (const struct option *step = way.steps; step < way.steps + way.count; step++) {
        if (!(costs->prices->traits[step->action] & TRAIT_TIMED) ||
            !edge_of(costs->knowledge.topology, step->action))
            continue;
        struct full_quote full = costs_quote(costs, step->action);
        struct outlier outlier = {step, sign * (full.quote.price - full.guess)};
        if (outlier.amount > 0)
            g_array_append_val(outliers, outlier);
    }
}

static int compare_outliers(const void *left, const void *right)
{
    double a = ((const struct outlier *)left)->amount;
    double b = ((const struct outlier *)right)->amount;
    return (a < b) - (a > b);
}

/* Notes the fewest edges whose times, against the map's, make up the winner's lead. Returns the
 * most telling one, or 0 if the map alone gives that lead. */
static uint32_t note_telling_edges(const struct comparison *comparison, double lead,
                                   Enad__V1__Decision *decision)
{
    const struct query *query = comparison->query;
    const struct topology *topology = query->memory->topology;
    g_autoptr(GArray) outliers = g_array_new(false, false, sizeof(struct outlier));
    add_surprises(outliers, &query->costs, comparison->loser, +1);
    add_surprises(outliers, &query->costs, comparison->winner, -1);
    g_array_sort(outliers, compare_outliers);
    g_autoptr(GArray) moves = id_array_new();
    double missing = DECISIVE_MARGIN * lead;
    for (uint32_t i = 0; i < MIN(outliers->len, MAX_TELLING_EDGES) && missing >= 0; i++) {
        struct outlier outlier = g_array_index(outliers, struct outlier, i);
        missing -= outlier.amount;
        add_moves(moves, topology, outlier.step->action, false);
        /* An untimed edge would take its time from its reverse. */
        add_moves(moves, topology, topology->reverses[outlier.step->action], false);
    }
    if (missing >= 0)
        return 0;
    note_moves(moves, decision, query->pool);
    return g_array_index(outliers, struct outlier, 0).step->action;
}

/* Off a map, an action is known only by its runs. */
static void note_winners_runs(const struct comparison *comparison, Enad__V1__Decision *decision)
{
    const struct query *query = comparison->query;
    uint32_t first = comparison->winner.steps->action;
    g_autoptr(GArray) moves = id_array_new();
    if (!edge_of(query->memory->topology, first))
        add_moves(moves, query->memory->topology, first, false);
    note_moves(moves, decision, query->pool);
}

/* Where the times come from, as a clause to append. */
static char *word_telling_step(const struct comparison *comparison, uint32_t telling_edge,
                               struct outlier longest)
{
    const struct query *query = comparison->query;
    if (telling_edge) {
        struct full_quote full = costs_quote(&query->costs, telling_edge);
        return pool_printf(
            query->pool, ": %s takes %s, where the map suggests %s", name_span(query, telling_edge),
            word_seconds(full.quote.seconds, query->pool), word_seconds(full.guess, query->pool));
    }
    if (comparison->loser.count == 1 || !longest.step)
        return "";
    return pool_printf(query->pool, ", and is longest from %s (%s)",
                       name_span(query, longest.step->action),
                       word_seconds(longest.amount, query->pool));
}

static struct verdict blame_times(const struct comparison *comparison, const struct totals *winner,
                                  const struct totals *loser, Enad__V1__Decision *decision)
{
    const struct query *query = comparison->query;
    struct pool *pool = query->pool;
    double rest = way_seconds(query, comparison->rest);
    double ours = way_seconds(query, comparison->winner) + rest;
    double theirs = way_seconds(query, comparison->loser) + rest;
    char *times = pool_printf(pool, "%s to the goal against %s", word_seconds(theirs, pool),
                              word_seconds(ours, pool));
    if (!((winner->traits | loser->traits) & TRAIT_TIMED))
        return (struct verdict){DECIDED_BY(MAP), pool_printf(pool, "is guessed to take %s", times)};
    note_winners_runs(comparison, decision);
    uint32_t edge = note_telling_edges(comparison, loser->price - winner->price, decision);
    if (!clearly_less(ours, theirs))
        return (struct verdict){
            DECIDED_BY(TIMES),
            pool_printf(pool, "may take %s, but too few runs bear that out", times)};
    return (struct verdict){DECIDED_BY(TIMES),
                            pool_printf(pool, "takes %s%s", times,
                                        word_telling_step(comparison, edge, loser->longest))};
}

/* For a loser whose own steps cost no more than the winner's. */
static struct verdict explain_upset(const struct comparison *comparison, uint8_t traits,
                                    bool is_trial)
{
    const struct query *query = comparison->query;
    bool votes_count = query->selection.has_goal_episodes ||
                       (traits & TRAIT_UNMEASURED && (!query->costs.prices->conditions.is_random ||
                                                      query->selection.prefer.count));
    if (is_trial)
        return (struct verdict){DECIDED_BY(TRIAL), "does not lead to the way that is on trial"};
    if (traits & TRAIT_FORKS && !votes_count)
        return (struct verdict){DECIDED_BY(FAILURES),
                                "can end in a worse place than it is meant to"};
    return judge_votes(comparison->winner.steps, comparison->loser.steps, query->pool);
}

struct verdict compare_ways(const struct comparison *comparison, Enad__V1__Decision *decision)
{
    const struct query *query = comparison->query;
    const struct conditions *conditions = &query->costs.prices->conditions;
    struct totals winner = add_up(query, comparison->winner);
    struct totals loser = add_up(query, comparison->loser);
    const struct option *ours = comparison->winner.steps;
    const struct option *theirs = comparison->loser.steps;
    if (!clearly_less(winner.price, loser.price) && loser.delay > winner.delay)
        return blame_delays(query, comparison->loser);
    if (!clearly_less(winner.price, loser.price))
        return explain_upset(comparison, winner.traits | loser.traits, decision->response->trial);
    if (loser.least_reliable.step &&
        loser.price - loser.failure_price <= winner.price - winner.failure_price)
        return blame_failures(comparison, loser.least_reliable.step->action, decision);
    bool is_surveyed =
        conditions->departure.scale.is_in_seconds && query->memory->topology->lengths;
    if ((winner.traits | loser.traits) & TRAIT_TIMED ||
        (is_surveyed && way_seconds(query, comparison->loser) > 0))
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
