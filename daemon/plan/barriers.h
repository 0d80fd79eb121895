/* What is closed to one request. */
#pragma once

#include "daemon/memory/memory.h"

/* Who travels, and what they keep away from. All zeros is anyone, going anywhere. */
struct restrictions {
    /* Sets. */
    struct ids avoided_nodes;
    struct ids avoided_actions;
    Enad__V1__Ceiling **ceilings;
    size_t ceiling_count;
    Enad__V1__Region **regions;
    size_t region_count;
    /* These may be NULL. */
    const char *robot;
    const Enad__V1__Vehicle *vehicle;
    const Enad__V1__Context *context;
    /* No robot travels, so the map's limits do not apply. */
    bool ignores_map;
    /* It stands for the fleet at large, so a robot or a type that is not stated is in no scope. */
    bool is_fleet;
};

struct barriers {
    const struct memory *memory;
    const struct topology *topology;
    struct pool *pool;
    const struct restrictions *restrictions;
    /* The inhibitions that hold for this request, with their nodes as the topology has them. */
    struct closure *closures;
    uint32_t closure_count;
    /* A set: the moves after which an episode's way counts for nothing. */
    struct ids blocked_moves;
    /* Per action. */
    bool *vetoed;
    /* A set: the strays into what is closed that their actions have outgrown, and so veto nothing.
     */
    struct ids shunned_moves;
    /* Differs between barriers whose vetoes do, and is 0 if only the site itself vetoes. */
    uint64_t signature;
    /* Where nodes have positions: the walls and the closed regions, and the latter alone. */
    struct obstacles obstacles;
    struct obstacles regions;
};

/* A closure to transit leaves the goals open. */
struct barriers barriers_raise(const struct memory *memory, const struct restrictions *restrictions,
                               struct ids goals, struct pool *pool);

/* Appends bytes that are equal for requests to which the same is closed, at any version. */
void barriers_append_key(const struct barriers *barriers, GByteArray *key);

bool barriers_close_node(const struct barriers *barriers, uint32_t node);

/* For a move that no episode made, and whose action would be named after its end. */
bool barriers_close_untried(const struct barriers *barriers, uint32_t from, uint32_t to);

/* These say whether one kind of barrier closes a node or a move. */
Enad__V1__NodeAttribute *barriers_find_excess(const struct barriers *barriers, uint32_t node);
bool barriers_forbid_action(const struct barriers *barriers, uint32_t action);
bool closure_stops_move(const struct barriers *barriers, const struct closure *closure,
                        uint32_t move);

static inline bool closure_closes_node(const struct closure *closure, uint32_t node)
{
    return id_set_has(closure->nodes, node) && !closes_edge(closure->record);
}
