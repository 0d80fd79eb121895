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
        uint32_t tries = estimates_tries(query->costs.knowledge.layers[LAYER_ACTIVE], move);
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
    candidate->price = isinf(option->price) ? 0 : option->price;
    candidate->cost = isinf(option->cost) ? 0 : option->cost;
    if (option->action) {
        struct quote quote = query_quote(query, option->action);
        if (query->costs.prices->traits[option->action] & TRAIT_TIMED)
            candidate->seconds = quote.seconds / quote.tries;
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

static struct verdict judge_exclusion(const struct barriers *barriers, const struct option *loser)
{
    switch (loser->exclusion) {
    case EXCLUDED_AS_UNAVAILABLE:
        return (struct verdict){DECIDED_BY(CLOSURE), "is not available now"};
    case EXCLUDED_BY_CONTEXT:
        return (struct verdict){DECIDED_BY(NO_ALTERNATIVE),
                                "was taken by no episode in this context"};
    case EXCLUDED_BY_VETO:
        return (struct verdict){DECIDED_BY(CLOSURE),
                                veto_word(barriers, veto_describe(barriers, loser->action))};
    default:
        return (struct verdict){DECIDED_BY(NO_ALTERNATIVE), "has no known way on to the goal"};
    }
}

struct verdict judge_votes(const struct option *winner, const struct option *loser,
                           struct pool *pool)
{
    char *clause = "leads on by ways that fewer episodes took";
    if (loser->vote < winner->vote)
        clause = pool_printf(pool, "has a vote of %.6g against %.6g", loser->vote, winner->vote);
    return (struct verdict){DECIDED_BY(VOTES), clause};
}

struct verdict judge_options(const struct barriers *barriers, const struct option *winner,
                             const struct option *loser)
{
    enum criterion criterion;
    if (!option_beats(winner, loser, &criterion))
        return (struct verdict){DECIDED_BY(STEPS), "does not end in the goal"};
    switch (criterion) {
    case BY_EXCLUSION:
        return judge_exclusion(barriers, loser);
    case BY_VOTE:
        return judge_votes(winner, loser, barriers->pool);
    case BY_ARRIVAL:
        return (struct verdict){DECIDED_BY(STEPS),
                                "has the same vote but does not end in the goal"};
    default:
        return (struct verdict){DECIDED_BY(NO_ALTERNATIVE),
                                "is just as good but comes later by name"};
    }
}

static int compare_options(const void *left, const void *right, void *data)
{
    const struct option *a = *(const struct option *const *)left;
    const struct option *b = *(const struct option *const *)right;
    const struct option **leaders = data;
    for (int rank = 0; rank < 2; rank++)
        if (a == leaders[rank] || b == leaders[rank])
            return (b == leaders[rank]) - (a == leaders[rank]);
    return option_beats(a, b, NULL) ? -1 : 1;
}

const struct option **rank_options(const struct query *query, const GArray *options,
                                   const struct option *winner, const struct option *runner_up)
{
    const struct option **ranked = POOL_ARRAY(query->pool, const struct option *, options->len);
    for (uint32_t i = 0; i < options->len; i++)
        ranked[i] = option_at(options, i);
    qsort_r(ranked, options->len, sizeof(void *), compare_options,
            (const struct option *[]){winner, runner_up});
    return ranked;
}

void list_candidates(const struct query *query, const struct barriers *barriers,
                     const struct option **ranked, uint32_t count, Enad__V1__Decision *decision)
{
    decision->n_candidates = count;
    decision->candidates = POOL_ARRAY(query->pool, Enad__V1__Candidate *, count);
    for (uint32_t i = 0; i < count; i++)
        decision->candidates[i] = describe_option(query, barriers, ranked[i]);
}

void give_reason(Enad__V1__Decision *decision, struct verdict verdict, struct pool *pool)
{
    Enad__V1__Candidate **candidates = decision->candidates;
    decision->response->decided_by = verdict.decided_by;
    decision->reason =
        decision->n_candidates == 1
            ? pool_printf(pool, "'%s' is the only action known here", candidates[0]->action)
            : pool_printf(pool, "'%s' beat '%s', which %s", candidates[0]->action,
                          candidates[1]->action, verdict.clause);
}

void describe_vote(const struct query *query, const struct barriers *barriers,
                   const GArray *options, const struct option *winner, Enad__V1__Decision *decision)
{
    const struct option **ranked = rank_options(query, options, winner, NULL);
    list_candidates(query, barriers, ranked, options->len, decision);
    if (winner)
        give_reason(decision,
                    options->len > 1 ? judge_options(barriers, winner, ranked[1])
                                     : (struct verdict){.decided_by = DECIDED_BY(NO_ALTERNATIVE)},
                    query->pool);
}
