/* Each node's ways out, side by side in memory. Where many routes are followed at the same prices,
 * they give the default rule's choice far quicker than weighing the node's options does. */
#pragma once

#include "daemon/route/choice.h"

/* All zeros is a table that never gives a choice. */
struct exits {
    /* Per node, where its exits begin; and where the last one's end. */
    uint32_t *first;
    struct exit {
        struct hop hop;
        uint32_t action;
        double cost;
    } * at;
};

struct exits exits_new(const struct topology *topology, const struct prices *prices,
                       struct pool *pool);

/* What policy_hop gives at a node with a way on, or zeros where a tie, a fork or a vote makes that
 * less than plain. The policy has those prices, and no others or delays. */
struct hop exits_choose(const struct exits *exits, const struct policy *policy, uint32_t node);
