/* Turns counts of tries into an action's time and the chances of its outcomes. */
#pragma once

#include "daemon/planner/graph.h"

enum {
    /* How many tries count as recent. */
    RECENT_TRIES = 32,
};

/* What an estimate is made from. The tallies are per layer and move. */
struct sample {
    const struct query *query;
    const struct pages *tallies;
    /* The last tries in the layer that estimate_recent_layer names. */
    const struct pages *recent;
    /* A move to leave out, or 0. */
    uint32_t forgiven;
};

/* The layer whose recent tries the action's estimate needs, or LAYER_COUNT if it needs none. */
enum layer estimate_recent_layer(const struct sample *sample, uint32_t action);

/* The move of the action's one failed try, if it has exactly one and some way to succeed; or 0. */
uint32_t estimate_lone_failure(const struct sample *sample, uint32_t action);

/* Also sets the action's entries of `chances`. */
struct estimate estimate_action(const struct sample *sample, uint32_t action,
                                struct pages *chances);
