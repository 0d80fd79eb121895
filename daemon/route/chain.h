/* Expected totals in an absorbing Markov chain.
 *
 * A state has links to other states and an exit, each with a chance; what is missing to 1 is the
 * chance of staying. Solves x[i] = gain[i] + sum_j chance(i, j) x[j]. */
#pragma once

#include "daemon/base/ids.h"

typedef struct chain Chain;

struct chain *chain_new(void);
void chain_free(struct chain *chain);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Chain, chain_free)

/* Links belong to the state added last, and may lead to states not yet added. */
void chain_add_state(struct chain *chain, double exit_chance);
void chain_add_link(struct chain *chain, uint32_t to, double chance);

/* `x` holds a first guess. A state that can never leave gets 0. */
void chain_solve(struct chain *chain, const double *gain, double *x);
