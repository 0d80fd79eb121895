/* Turns counts of tries into an action's time and the chances of its outcomes. */
#pragma once

#include "daemon/base/pages.h"
#include "daemon/memory/selection.h"

enum {
    /* How many tries count as recent. */
    RECENT_TRIES = 32,
};

/* Integers, so that the order of arrival cannot matter. */
struct tally {
    unsigned __int128 squared_ms;
    uint64_t total_ms;
    uint32_t tries;
    uint32_t timed_tries;
} __attribute__((packed, aligned(8)));

static inline void tally_add(struct tally *tally, uint64_t duration, int sign)
{
    tally->tries += (uint32_t)sign;
    if (duration == UNTIMED)
        return;
    uint64_t ms = duration - 1;
    tally->timed_tries += (uint32_t)sign;
    tally->total_ms += (uint64_t)sign * ms;
    tally->squared_ms += (unsigned __int128)(sign * (int64_t)(ms * ms));
}

/* Prices leave out a forgiven failure. Forecasts, and the fields called "true", do not. */
struct estimate {
    /* The mean of a try; 0 if untimed. */
    double seconds;
    double true_seconds;
    /* The standard error of that mean. */
    float noise;
    /* The tries that the mean rests on, or all of them if there is none. */
    uint32_t tries;
    /* 0 if no active episode took the action, and the map does not offer it. */
    uint32_t outcome_count;
    /* It can end in more than one other node. */
    bool forks;
    bool has_forgiven;
    /* The numbers come from the preferred episodes. */
    bool preferred;
};

G_STATIC_ASSERT(PAGE_BYTES % sizeof(struct estimate) == 0 &&
                PAGE_BYTES % sizeof(struct tally) == 0);

/* What an estimate is made from. The tallies are per layer and move. */
struct sample {
    const struct topology *topology;
    /* An edge of the map may be used without a success among the active episodes. */
    bool trusts_map;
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
