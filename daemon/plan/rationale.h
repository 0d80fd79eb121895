/* Lists a decision's candidates, and words the choice where nothing lies behind it but the options
 * themselves. */
#pragma once

#include "daemon/plan/decision.h"
#include "daemon/route/option.h"

/* The winner, the runner-up, then the rest by merit; in the query's pool. The first two may be
 * NULL. */
const struct option **rank_options(const struct query *query, const GArray *options,
                                   const struct option *winner, const struct option *runner_up);

void list_candidates(const struct query *query, const struct barriers *barriers,
                     const struct option **ranked, uint32_t count, Enad__V1__Decision *decision);

/* What decided, and a clause about the runner-up that follows "which". */
struct verdict {
    Enad__V1__DecidedBy decided_by;
    char *clause;
};

/* For a loser that is excluded, other than by its cost, or that is as cheap as the winner. */
struct verdict judge_options(const struct barriers *barriers, const struct option *winner,
                             const struct option *loser);
struct verdict judge_votes(const struct option *winner, const struct option *loser,
                           struct pool *pool);

/* Sets the reason of a decision that has its candidates. */
void give_reason(Enad__V1__Decision *decision, struct verdict verdict, struct pool *pool);

/* All of that, for a choice by the vote alone. `winner` may be NULL. */
void describe_vote(const struct query *query, const struct barriers *barriers,
                   const GArray *options, const struct option *winner,
                   Enad__V1__Decision *decision);
