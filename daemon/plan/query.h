/* A plan request with its names turned into the IDs of one memory. */
#pragma once

#include "daemon/paper/terms.h"
#include "daemon/plan/barriers.h"
#include "daemon/plan/costs.h"
#include "daemon/route/network.h"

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
    /* A later leg of a trip, to which the available actions do not apply, and whose reason nobody
     * sees. */
    bool is_later;
    /* A set: the leg ends early at any of these nodes that its route passes. */
    struct ids passing_stops;
    bool no_trial;
    /* The move that brings the robot to the start, if it does not stop there; or 0. */
    uint32_t came_by;
};

struct query {
    const struct workspace *workspace;
    const struct memory *memory;
    struct pool *pool;
    Enad__V1__PlanStepRequest *request;
    /* Never unspecified. */
    Enad__V1__Rule rule;
    struct journey journey;
    /* One for each of the request's. */
    struct place *via;
    struct selection selection;
    struct restrictions restrictions;
    struct costs costs;
    struct delays delays;
    /* NULL where the trips under way play no part. */
    struct travel *travel;
};

/* Names what is unknown in the response. */
bool query_open(struct query *query, const struct workspace *workspace,
                Enad__V1__PlanStepRequest *request, Enad__V1__PlanStepResponse *response);

/* Names it in the response if it is unknown. */
struct place find_place(const struct query *query, char *name,
                        Enad__V1__PlanStepResponse *response);

/* The moves that lead on from a place to `to_node` by `action`, of which either may be empty. The
 * caller frees them. */
GArray *find_moves(const struct query *query, const char *node, const char *to_node,
                   const char *action);

struct place place_of_node(const struct query *query, uint32_t node);

/* The set of the nodes of all these names. */
struct ids find_nodes(const struct memory *memory, char **names, size_t count, struct pool *pool);

/* The set of the actions that can be taken at its start, or NULL for all. */
const struct ids *find_available(const struct query *query, struct journey journey);

/* The set of the nodes of all its goals. */
struct ids journey_goal_nodes(struct journey journey, struct pool *pool);

static inline bool journey_starts_at(struct journey journey, struct place place)
{
    return id_set_has(place.nodes, journey.start) || g_str_equal(place.name, journey.start_name);
}

static inline struct quote query_quote(const struct query *query, uint32_t action)
{
    return delayed_quote(query->costs.prices, query->delays, action);
}

struct paper_rule paper_rule_of(const Enad__V1__PlanStepRequest *request, Enad__V1__Rule rule);

/* The request's own, or else the daemon's default. */
Enad__V1__Rule rule_for(const struct workspace *workspace,
                        const Enad__V1__PlanStepRequest *request);

/* Names one of the request's fields that only the cost rule knows, or returns NULL. */
static inline const char *name_dispatch_field(const Enad__V1__PlanStepRequest *request)
{
    return request->n_via              ? "via"
           : request->n_extra_seconds  ? "extra_seconds"
           : request->max_alternatives ? "max_alternatives"
           : request->on_edge          ? "on_edge"
                                       : NULL;
}

static inline bool wants_route(const Enad__V1__PlanStepRequest *request)
{
    return request->want_route || request->max_alternatives;
}

/* Ours, which the API calls RULE_GUIDED, and not one of the paper's. */
static inline bool is_cost_rule(Enad__V1__Rule rule)
{
    return rule <= ENAD__V1__RULE__RULE_GUIDED;
}

/* Whether the trips under way bear on it. */
static inline bool minds_trips(const struct query *query)
{
    return is_cost_rule(query->rule) && !query->request->pose;
}
