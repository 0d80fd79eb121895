#include "daemon/planner/rationale.h"

#include <stdlib.h>

static int compare_outcomes(const void *left, const void *right)
{
    const Enad__V1__Outcome *a = *(Enad__V1__Outcome *const *)left;
    const Enad__V1__Outcome *b = *(Enad__V1__Outcome *const *)right;
    if (a->count != b->count)
        return a->count > b->count ? -1 : 1;
    return strcmp(a->node, b->node);
}

static void list_outcomes(const struct guide *guide, uint32_t action,
                          Enad__V1__Candidate *candidate)
{
    const struct query *query = guide->query;
    candidate->outcomes =
        POOL_ARRAY(query->pool, Enad__V1__Outcome *, moves_of(query->topology, action).count);
    FOR_EACH_ID (move, moves_of(query->topology, action)) {
        uint32_t tries = graph_tries(guide->graph, move);
        if (tries == 0)
            continue;
        Enad__V1__Outcome *outcome = NEW_MESSAGE(query->pool, Outcome, outcome);
        outcome->node = node_name(query->memory, query->topology->moves[move].to);
        outcome->count = tries;
        candidate->outcomes[candidate->n_outcomes++] = outcome;
    }
    if (candidate->n_outcomes > 1)
        qsort(candidate->outcomes, candidate->n_outcomes, sizeof(void *), compare_outcomes);
}

static Enad__V1__Candidate *describe_option(const struct guide *guide, const struct option *option)
{
    const struct query *query = guide->query;
    Enad__V1__Candidate *candidate = NEW_MESSAGE(query->pool, Candidate, candidate);
    candidate->action = option->name;
    candidate->vote = option->vote;
    candidate->price = option->price;
    candidate->cost = isinf(option->cost) ? 0 : option->cost;
    if (option->action) {
        candidate->seconds = graph_estimate(guide->graph, option->action)->true_seconds;
        list_outcomes(guide, option->action, candidate);
    }
    if (option->veto == VETO(INHIBITED)) {
        candidate->veto = veto_describe(query, option->action);
    } else if (option->veto) {
        candidate->veto = NEW_MESSAGE(query->pool, Veto, veto);
        candidate->veto->kind = option->veto;
    }
    return candidate;
}

static char *contrast(struct pool *pool, const char *format, const char *before, double loser,
                      const char *between, double winner)
{
    char numbers[2][G_ASCII_DTOSTR_BUF_SIZE];
    strfromd(numbers[0], sizeof(numbers[0]), format, loser);
    strfromd(numbers[1], sizeof(numbers[1]), format, winner);
    return POOL_JOIN(pool, before, numbers[0], between, numbers[1]);
}

static char *describe_veto(const struct query *query, const struct option *winner,
                           const struct option *loser, const Enad__V1__Veto *veto)
{
    switch (veto->kind) {
    case VETO(UNAVAILABLE):
        return "is not available now";
    case VETO(OUT_OF_CONTEXT):
        return "was taken by no episode in this context";
    case VETO(DEAD_END):
        return "has no known way on to the goal";
    case VETO(NO_PROGRESS):
        return contrast(query->pool, "%.4g", "would cost ", loser->cost, " to the goal against ",
                        winner->cost);
    default:
        return veto_word(query, veto);
    }
}

static char *describe_edge(const struct query *query, const struct option *winner,
                           const struct option *loser, const Enad__V1__Veto *veto)
{
    enum edge edge;
    if (!option_beats(winner, loser, &edge))
        return "does not end in the goal";
    switch (edge) {
    case EDGE_VETO:
        return describe_veto(query, winner, loser, veto);
    case EDGE_VOTE:
        return contrast(query->pool, "%.6g", "has a vote of ", loser->vote, " against ",
                        winner->vote);
    case EDGE_STEADINESS:
        return "is about as good, so the first by name keeps the route steady";
    case EDGE_ARRIVAL:
        return "has the same vote but does not end in the goal";
    case EDGE_COST:
        return contrast(query->pool, "%.6g", "has the same vote but costs ", loser->cost,
                        " against ", winner->cost);
    default:
        return "is just as good but comes later by name";
    }
}

static int compare_options(const void *left, const void *right, void *winner)
{
    const struct option *a = *(const struct option *const *)left;
    const struct option *b = *(const struct option *const *)right;
    if (a == winner || b == winner)
        return (b == winner) - (a == winner);
    return option_beats(a, b, NULL) ? -1 : 1;
}

/* Asks the processor for what describe_option will read, which lies all over memory. */
static void prefetch_description(const struct guide *guide)
{
    const struct query *query = guide->query;
    FOR_EACH_ID (action, actions_at(query->topology, query->node)) {
        prefetch(graph_estimate(guide->graph, action));
        prefetch(action_name(query->memory, action));
        FOR_EACH_ID (move, moves_of(query->topology, action)) {
            prefetch(PAGES_GET(&guide->graph->tallies[LAYER_ACTIVE], struct tally, move));
            prefetch(node_name(query->memory, query->topology->moves[move].to));
        }
    }
}

void describe_choice(const struct guide *guide, const GArray *options, const struct option *winner,
                     Enad__V1__Decision *decision)
{
    struct pool *pool = guide->query->pool;
    prefetch_description(guide);
    const struct option **ranked = POOL_ARRAY(pool, const struct option *, options->len);
    for (uint32_t i = 0; i < options->len; i++)
        ranked[i] = option_at(options, i);
    qsort_r(ranked, options->len, sizeof(void *), compare_options, (void *)winner);

    decision->n_candidates = options->len;
    decision->candidates = POOL_ARRAY(pool, Enad__V1__Candidate *, options->len);
    for (uint32_t i = 0; i < options->len; i++)
        decision->candidates[i] = describe_option(guide, ranked[i]);
    if (winner && options->len == 1)
        decision->reason = POOL_JOIN(pool, "'", winner->name, "' is the only action known here");
    else if (winner)
        decision->reason = POOL_JOIN(
            pool, "'", winner->name, "' beat '", ranked[1]->name, "', which ",
            describe_edge(guide->query, winner, ranked[1], decision->candidates[1]->veto));
}
