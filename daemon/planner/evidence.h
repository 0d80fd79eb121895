/* The terms of a utility, u(a) = sum_e W[a,e] s[e], under any rule. */
#pragma once

#include "daemon/planner/query.h"

/* What the episodes are asked to speak for. */
struct claim {
    /* 0 if no episode took it. */
    uint32_t action;
    /* Where the action ends. */
    uint32_t end;
    /* Guided rule: the node to reach in place of the goals, or NOWHERE. */
    uint32_t subgoal;
    enum layer layer;
    /* Guided rule: the vote if it is known, which spares reading episodes too old to be listed. */
    uint32_t vote;
};

struct term {
    double weight;
    struct recency recency;
    uint32_t annotation;
};

struct evidence {
    double utility;
    uint64_t count;
    /* The strongest, then the newest. They live in the query's arena. */
    struct term *terms;
    size_t term_count;
};

/* Lists at most `max_terms`. */
bool evidence_gather(const struct query *query, struct claim claim, size_t max_terms,
                     struct evidence *evidence);

/* Of the nodes in `route`, finds the last that an episode reached after the claim's action. */
bool evidence_find_subgoal(const struct query *query, struct claim *claim, struct ids route);
