/* Where nothing is timed the vote is the only evidence of quality, and it sets the prices.
 *
 * Toward a busy goal it does so at every node, for each search. So all this is inline. */
#pragma once

#include <math.h>

#include "daemon/planner/graph.h"
#include "daemon/planner/votes.h"

enum {
    TABULATED_VOTES = 1024
};

/* All that habits depend on, at hand. */
struct poll {
    struct groups actions_by_node;
    const struct point *positions;
    const uint8_t *traits;
    const bool *vetoed;
    struct packed counts[LAYER_COUNT];
    /* The traits of an action whose price the vote leaves alone. */
    uint8_t timing_traits;
    /* For the smallest votes, habit_level. */
    const double *levels;
};

struct poll poll_new(const struct query *query, const struct graph *graph,
                     const struct votes *votes);

/* How the vote stands at one node. */
struct standing {
    /* Whose votes count here. */
    enum layer layer;
    uint32_t top;
    /* The vote may set prices. */
    bool habitual;
};

static inline bool is_usable(const uint8_t *traits, const bool *vetoed, uint32_t action)
{
    return traits[action] & TRAIT_TAKEN && !vetoed[action];
}

static inline struct standing standing_at(const struct poll *poll, uint32_t node)
{
    uint32_t top[LAYER_COUNT] = {0};
    uint8_t traits = 0;
    FOR_EACH_ID (action, groups_get(&poll->actions_by_node, node)) {
        if (!is_usable(poll->traits, poll->vetoed, action))
            continue;
        traits |= poll->traits[action];
        for (int layer = 0; layer < LAYER_COUNT; layer++) {
            uint32_t vote = vote_in(&poll->counts[layer], action);
            top[layer] = MAX(top[layer], vote);
        }
    }
    /* Between waypoints the length is known, and votes only show where there was room to wander. */
    bool is_waypoint = poll->positions && !isnan(poll->positions[node].x);
    enum layer layer = top[LAYER_PREFERRED] ? LAYER_PREFERRED : LAYER_ACTIVE;
    return (struct standing){layer, top[layer],
                             !is_waypoint && !(traits & TRAIT_UNCERTAIN) && top[layer] > 0};
}

static inline double habit_level(uint32_t vote)
{
    return 10 * log(vote + 3.0);
}

static inline double poll_level(const struct poll *poll, uint32_t vote)
{
    return vote < TABULATED_VOTES ? poll->levels[vote] : habit_level(vote);
}

/* The factor by which the vote raises the price of an action. */
static inline double habit_of(const struct poll *poll, struct standing standing, uint32_t action)
{
    if (!standing.habitual || poll->traits[action] & poll->timing_traits)
        return 1;
    uint32_t vote = vote_in(&poll->counts[standing.layer], action);
    int64_t lead = (int64_t)standing.top - vote;
    /* This is too even for the processor to guess, so it takes no branch. */
    bool matters = ((lead > 0) & (lead * lead > 4 * ((int64_t)standing.top + vote + 1))) |
                   ((standing.layer == LAYER_PREFERRED) & (vote == 0));
    return 1 + matters * (poll_level(poll, standing.top) - poll_level(poll, vote));
}
