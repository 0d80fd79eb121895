#include "daemon/plan/rationale.h"

#include <stdlib.h>

#include "daemon/plan/veto.h"

static const Enad__V1__VetoKind VETO_KINDS[] = {
    [EXCLUDED_AS_UNAVAILABLE] = VETO(UNAVAILABLE),
    [EXCLUDED_BY_CONTEXT] = VETO(OUT_OF_CONTEXT),
    [EXCLUDED_AS_DEAD_END] = VETO(DEAD_END),
    [EXCLUDED_BY_COST] = VETO(NO_PROGRESS),
};

static int compare_outcomes(const void *left, const void *right)
{
    const Enad__V1__Outcome *a = *(Enad__V1__Outcome *const *)left;
    const Enad__V1__Outcome *b = *(Enad__V1__Outcome *const *)right;
    if (a->count != b->count)
        return a->count > b->count ? -1 : 1;
    return strcmp(a->node, b->node);
}

static void list_outcomes(const struct query *query, uint32_t action,
                          Enad__V1__Candidate *candidate)
{
    candidate->outcomes = POOL_ARRAY(query->pool, Enad__V1__Outcome *,
                                     moves_of(query->memory->topology, action).count);
    FOR_EACH_ID (move, moves_of(query->memory->topology, action)) {
        uint32_t tries = estimates_tries(query->costs.estimates, move);
        if (tries == 0)
            continue;
        Enad__V1__Outcome *outcome = NEW_MESSAGE(query->pool, Outcome, outcome);
        outcome->node = node_name(query->memory, query->memory->topology->moves[move].to);
        outcome->count = tries;
        candidate->outcomes[candidate->n_outcomes++] = outcome;
    }
    if (candidate->n_outcomes > 1)
        qsort(candidate->outcomes, candidate->n_outcomes, sizeof(void *), compare_outcomes);
}

static Enad__V1__Candidate *describe_option(const struct query *query,
                                            const struct barriers *barriers,
                                            const struct option *option)
{
    Enad__V1__Candidate *candidate = NEW_MESSAGE(query->pool, Candidate, candidate);
    candidate->action = option->name;
    candidate->vote = option->vote;
    candidate->price = option->price;
    candidate->cost = isinf(option->cost) ? 0 : option->cost;
    if (option->action) {
        candidate->seconds = estimate_of(query->costs.estimates, option->action)->true_seconds;
        list_outcomes(query, option->action, candidate);
    }
    if (option->exclusion == EXCLUDED_BY_VETO) {
        candidate->veto = veto_describe(barriers, option->action);
    } else if (option->exclusion) {
        candidate->veto = NEW_MESSAGE(query->pool, Veto, veto);
        candidate->veto->kind = VETO_KINDS[option->exclusion];
    }
    return candidate;
}

static char *describe_veto(const struct barriers *barriers, const struct option *winner,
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
        return pool_printf(barriers->pool, "would cost %.4g to the goal against %.4g", loser->cost,
                           winner->cost);
    default:
        return veto_word(barriers, veto);
    }
}

static char *describe_loss(const struct barriers *barriers, const struct option *winner,
                           const struct option *loser, const Enad__V1__Veto *veto)
{
    enum criterion criterion;
    if (!option_beats(winner, loser, &criterion))
        return "does not end in the goal";
    switch (criterion) {
    case BY_EXCLUSION:
        return describe_veto(barriers, winner, loser, veto);
    case BY_VOTE:
        return pool_printf(barriers->pool, "has a vote of %.6g against %.6g", loser->vote,
                           winner->vote);
    case BY_STEADINESS:
        return "is about as good, so the first by name keeps the route steady";
    case BY_ARRIVAL:
        return "has the same vote but does not end in the goal";
    case BY_COST:
        return pool_printf(barriers->pool, "has the same vote but costs %.6g against %.6g",
                           loser->cost, winner->cost);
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

void describe_choice(const struct query *query, const struct barriers *barriers,
                     const GArray *options, const struct option *winner,
                     Enad__V1__Decision *decision)
{
    struct pool *pool = query->pool;
    const struct option **ranked = POOL_ARRAY(pool, const struct option *, options->len);
    for (uint32_t i = 0; i < options->len; i++)
        ranked[i] = option_at(options, i);
    qsort_r(ranked, options->len, sizeof(void *), compare_options, (void *)winner);

    decision->n_candidates = options->len;
    decision->candidates = POOL_ARRAY(pool, Enad__V1__Candidate *, options->len);
    for (uint32_t i = 0; i < options->len; i++)
        decision->candidates[i] = describe_option(query, barriers, ranked[i]);
    if (winner && options->len == 1)
        decision->reason = pool_printf(pool, "'%s' is the only action known here", winner->name);
    else if (winner)
        decision->reason =
            pool_printf(pool, "'%s' beat '%s', which %s", winner->name, ranked[1]->name,
                        describe_loss(barriers, winner, ranked[1], decision->candidates[1]->veto));
}
