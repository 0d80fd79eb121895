/* A plan request with its names turned into the IDs of one memory. */
#pragma once

#include "daemon/memory/scan.h"
#include "daemon/memory/selection.h"
#include "daemon/planner/cache.h"

/* Is told of a move as soon as its response is final. The plan cannot fail after that, and goes on
 * to describe the decision, for which the robot need not wait. */
struct herald {
    void (*announce)(void *data, const Enad__V1__PlanStepResponse *response);
    void *data;
};

/* What a plan works with. Its results live in the arena and may point into the memory. */
struct workspace {
    const struct memory *memory;
    struct cache *cache;
    struct pool *pool;
    struct effort *effort;
    /* For a request that this memory shows to be wrong. */
    GError **error;
    /* May be NULL. */
    const struct herald *herald;
};

/* From where to where, once codes, poses, goal episodes and tours have been resolved to names. */
struct journey {
    char *node;
    char **goals;
    size_t goal_count;
    /* A later leg of a tour, to which the available actions do not apply. */
    bool later;
    /* No robot travels, so the map's limits do not apply. */
    bool imagined;
};

enum mark {
    MARK_GOAL = 1,
    /* The move enters a closed node or belongs to an avoided action. */
    MARK_BLOCKED = 2,
    /* Set only while a claim is weighed. */
    MARK_ACTION = 4,
    MARK_END = 8,
};

struct query {
    const struct memory *memory;
    const struct topology *topology;
    struct cache *cache;
    struct pool *pool;
    struct effort *effort;
    const Enad__V1__PlanStepRequest *request;
    struct journey journey;
    /* Episodes imprinted after this one are left out of citations. */
    uint64_t last_sequence;
    struct selection selection;
    uint32_t node;
    /* All sets. Unknown names are left out. */
    struct ids goals;
    struct ids avoided_nodes;
    struct ids avoided_actions;
    struct ids goal_moves;
    struct ids blocked_moves;
    /* Per move, its marks; per action, whether it is vetoed. */
    uint8_t *marks;
    bool *vetoed;
    /* Holds them both. */
    GArray *table;
    /* For the cache. The first bytes alone stand for the context. */
    GByteArray *key;
    guint context_key_length;
    /* For the published rules: NULL until they need it, then a reference for its owner to drop. */
    struct bit_column **goal_column;
    /* Differs between queries whose vetoes do. */
    uint64_t veto_signature;
    /* The inhibitions that hold for this request, with their nodes as the topology has them. */
    struct closure *closures;
    uint32_t closure_count;
    /* With an arena: the walls and the closed regions, and the latter alone. */
    struct obstacles obstacles;
    struct obstacles regions;
};

void query_init(struct query *query, const struct workspace *workspace,
                const Enad__V1__PlanStepRequest *request, struct journey journey);

/* Takes back every mark and veto. Only goal moves and blocked moves may have any. */
void query_unmark(struct query *query);
void query_clear(struct query *query);

typedef struct query Query;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Query, query_clear)

enum key_scope {
    /* The result depends on the context, */
    KEY_CONTEXT,
    /* or also on the goals and on what is avoided. */
    KEY_JOURNEY,
};

/* Returns a reference to a cached or fresh result, or NULL on giving up. */
void *query_obtain(const struct query *query, enum key_scope scope, const struct recipe *recipe,
                   void *data);

/* Whether the effort allows for the episodes that have changed layer since `then`. */
bool query_affords_changes(const struct query *query, struct version then);

/* Begins a scan if the effort allows it. */
bool query_scan(const struct query *query, struct scan *scan, struct scan_filter filter);

static inline bool query_is_goal(const struct query *query, uint32_t node)
{
    return id_set_has(query->goals, node);
}

static inline bool query_is_guided(const struct query *query)
{
    return query->request->rule <= ENAD__V1__RULE__RULE_GUIDED;
}

/* Whether the rule links an action to the episodes of its end node, not to those that took it. */
static inline bool query_links_ends(const struct query *query)
{
    Enad__V1__Rule rule = query->request->rule;
    return rule == ENAD__V1__RULE__RULE_OUTCOME || rule == ENAD__V1__RULE__RULE_GRADED ||
           rule == ENAD__V1__RULE__RULE_PAIR_COUNT;
}
