/* The paper's utility u(a) = sum_e W[a,e] s[e], and one episode's term of it under each rule. */
#pragma once

#include "daemon/evidence/evidence.h"
#include "daemon/evidence/marks.h"

struct paper_rule {
    Enad__V1__Rule kind;
    /* The goal state is the sum over the goals, not their union. */
    bool sums_goals;
    /* Without goals, every goal episode has the state 1. */
    bool has_goals;
    Enad__V1__Code **goal_codes;
    size_t goal_code_count;
    /* NULL but in continuous space. */
    const Enad__V1__Pose *goal_pose;
};

/* What a rule is applied to. */
struct paper_query {
    struct paper_rule rule;
    const struct selection *selection;
    const struct marks *marks;
    struct pool *pool;
    /* Later episodes have no terms. */
    uint64_t last_sequence;
    /* Optional: the goals' column of Q, which spares reading the other episodes. */
    struct episode_set goal_visitors;
};

/* The action whose utility is asked for. */
struct subject {
    /* Its moves, and those into the node where it ends. */
    struct ids action_moves;
    struct ids end_moves;
    uint32_t end;
    enum layer layer;
    /* The peaks of the goal codes, then of the end's. They are found when it is first weighed, and
     * kept, since forgetting can lower them. */
    uint32_t *peaks;
    size_t peak_count;
};

/* Whether the rule links an action to the episodes of its end node, not to those that took it. */
static inline bool rule_links_ends(Enad__V1__Rule kind)
{
    return kind == ENAD__V1__RULE__RULE_OUTCOME || kind == ENAD__V1__RULE__RULE_GRADED ||
           kind == ENAD__V1__RULE__RULE_PAIR_COUNT;
}

/* `action` is 0 if no episode took it. */
struct subject subject_new(const struct paper_query *query, uint32_t action, uint32_t end,
                           enum layer layer);

struct evidence paper_evidence(const struct paper_query *query, struct subject *subject,
                               size_t max_terms);

/* The activities of the place cells at a point, in the query's pool. */
float *place_levels(const struct paper_query *query, struct point point);

/* S[e] for the place with these activities: 0 if the episode is silenced or no trajectory. */
double place_state(const struct paper_query *query, struct episode episode, const float *levels);
