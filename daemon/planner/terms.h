/* One episode's term W[a,e] s[e] under each rule, before the context. */
#pragma once

#include "daemon/memory/codes.h"
#include "daemon/planner/query.h"

/* What the episodes are asked to speak for. */
struct claim {
    /* The moves of the action, those into the node where it ends, and those into the goal. */
    struct ids action_moves;
    struct ids end_moves;
    struct ids goal_moves;
    uint32_t end;
    enum layer layer;
    /* Guided rule: the vote if it is known, which spares reading episodes too old to be listed. */
    uint32_t vote;
    /* Optional: no other episodes have a term. */
    struct episode_set set;
    /* The peaks of the goal codes, then of the end's. They are found when the claim is first
     * weighed, and kept, since forgetting can lower them. */
    uint32_t *peaks;
    size_t peak_count;
};

/* `action` is 0 if no episode took it. */
struct claim claim_new(const struct query *query, uint32_t action, uint32_t end, enum layer layer);

/* The paper's state for a code: z[e] where that is the peak, and 0 elsewhere. */
struct code_state {
    struct code_probe probe;
    uint32_t peak;
};

struct scales {
    const struct query *query;
    const struct claim *claim;
    double (*weigh)(const struct scales *scales, struct episode episode);
    /* The episodes that can have a term. */
    struct scan_filter filter;
    /* As in a claim. */
    uint32_t vote;
    /* Its words are NULL unless the filter has it as its episode set. */
    struct episode_set terms;
    struct code_state *goal_states;
    struct code_state *end_state;
    uint32_t *peaks;
    size_t peak_count;
    /* Per place cell. */
    float *goal_levels;
    float *end_levels;
};

/* Marks the claim's moves in the query until scales_close, which must follow even on giving up. */
bool scales_open(struct scales *scales, const struct query *query, const struct claim *claim);
void scales_close(const struct scales *scales);

/* The activities of the place cells at a point, in the query's pool. */
float *place_levels(const struct query *query, struct point point);

/* S[e] for the place with these activities: 0 if the episode is silenced or no trajectory. */
double place_state(const struct query *query, struct episode episode, const float *levels);
