/* What the episodes of one context say about each action: how long it takes and where it ends. */
#pragma once

#include "daemon/cost/estimate.h"

struct estimates {
    uint64_t topology_serial;
    /* The episodes of each layer. */
    struct episode_set members[LAYER_COUNT];
    /* Per move. */
    struct pages tallies[LAYER_COUNT];
    struct pages chances;
    /* Only for the actions with a forgiven failure. */
    struct pages true_chances;
    /* Per action. */
    struct pages actions;
    size_t bytes;
};

/* Takes in what has changed since `old` was made at version `then`. Returns NULL if nothing has.
 * Without `old` it reads every episode. The result is the same either way. */
struct estimates *estimates_update(const struct estimates *old, struct version then,
                                   const struct selection *selection);
void estimates_free(struct estimates *estimates);

static inline const struct estimate *estimate_of(const struct estimates *estimates, uint32_t action)
{
    return PAGES_GET(&estimates->actions, struct estimate, action);
}

/* By active episodes. */
static inline uint32_t estimates_tries(const struct estimates *estimates, uint32_t move)
{
    return PAGES_GET(&estimates->tallies[LAYER_ACTIVE], struct tally, move)->tries;
}
