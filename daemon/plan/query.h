/* A plan request with its names turned into the IDs of one memory. */
#pragma once

#include "daemon/paper/terms.h"
#include "daemon/plan/barriers.h"
#include "daemon/plan/costs.h"

/* A node or a station. */
struct place {
    char *name;
    /* A set; empty if the name is unknown. */
    struct ids nodes;
};

/* From where to where, once codes, poses, goal episodes and tours have been resolved to nodes. */
struct journey {
    char *start_name;
    /* NOWHERE if the name is unknown. */
    uint32_t start;
    struct place *goals;
    size_t goal_count;
    /* A later leg of a tour, to which the available actions do not apply. */
    bool is_later;
};

struct query {
    const struct workspace *workspace;
    const struct memory *memory;
    struct pool *pool;
    Enad__V1__PlanStepRequest *request;
    /* Never unspecified. */
    Enad__V1__Rule rule;
    struct journey journey;
    struct selection selection;
    struct restrictions restrictions;
    struct costs costs;
};

/* Names what is unknown in the response. */
bool query_open(struct query *query, const struct workspace *workspace,
                Enad__V1__PlanStepRequest *request, Enad__V1__PlanStepResponse *response);

struct place place_of_node(const struct query *query, uint32_t node);

/* The set of the nodes of all these names. */
struct ids find_nodes(const struct memory *memory, char **names, size_t count, struct pool *pool);

/* The set of the nodes of all its goals. */
struct ids journey_goal_nodes(struct journey journey, struct pool *pool);

static inline bool journey_starts_at(struct journey journey, struct place place)
{
    return id_set_has(place.nodes, journey.start) || g_str_equal(place.name, journey.start_name);
}

struct paper_rule paper_rule_of(const Enad__V1__PlanStepRequest *request, Enad__V1__Rule rule);

/* The request's own, or else the daemon's default. */
Enad__V1__Rule rule_for(const struct workspace *workspace,
                        const Enad__V1__PlanStepRequest *request);

/* Ours, which the API calls RULE_GUIDED, and not one of the paper's. */
static inline bool is_cost_rule(Enad__V1__Rule rule)
{
    return rule <= ENAD__V1__RULE__RULE_GUIDED;
}
