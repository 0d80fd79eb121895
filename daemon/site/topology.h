/* Which actions leave each node and where they can end, by all episodes and the map. Immutable.
 *
 * Here renamed nodes have become their new selves, and actions have been matched to the map's
 * edges. Episodes keep the moves that they were stored with, so several moves may mean the same. */
#pragma once

#include "daemon/site/site.h"

struct topology {
    /* Differs from every other topology's. */
    uint64_t serial;
    /* Bounds of the IDs, not counts of those in use. */
    uint32_t node_count;
    uint32_t action_count;
    uint32_t move_count;
    struct action *actions;
    char **action_names;
    char **node_names;
    struct move *moves;
    /* These hold only what some episode did, or the map has. */
    struct groups actions_by_node;
    struct groups moves_by_action;
    struct groups moves_by_end;
    /* An outcome is a place in `moves_by_action`, so those of one action lie together. Per outcome,
     * the node where it ends; and per move, its outcome or the one after the last. */
    uint32_t *outcome_ends;
    uint32_t *outcomes;
    /* An arrival is a move between two different nodes. They are grouped by their end, and hold
     * their origin. `arrival_places` has each move's place there, or the one after the last. */
    struct groups arrivals;
    uint32_t *arrival_places;
    /* Per move: the robot stayed, got lost, or missed the node that the action is meant to reach.
     */
    bool *failures;
    /* Per action: the node that it is meant to reach, and the action from there back; or 0. */
    uint32_t *targets;
    uint32_t *reverses;
    bool *known_nodes;
    uint32_t nodes_in_use;
    uint32_t actions_in_use;

    /* Per catalog entry, the one that stands for it. NULL where each stands for itself. */
    uint32_t *canonical_nodes;
    uint32_t *canonical_moves;
    /* Per move, the name that its action was stored with, or 0 if a new map has taken it away. NULL
     * if `canonical_moves` is. */
    uint32_t *stored_labels;
    /* Per move, whether it was between two nodes that are now one. NULL if `canonical_nodes` is. */
    bool *merged_moves;

    /* NULL without a map. Per action, its edge or NULL; and the moves of those that have none. */
    const struct map_edge **edges;
    GArray *off_map_moves;
    /* NULL unless the map has positions. Per node, NAN if it has none there. */
    struct point *map_positions;
    /* NULL without an arena. Per node, NAN if it is no waypoint. */
    struct point *positions;
    /* NULL without either. Per action: its metres, or 0; and whether it is off the map or leads
     * through a wall. */
    double *lengths;
    bool *illegal;
    /* Of the actions that have one; otherwise 0. */
    double mean_length;
};

/* `move_uses` is non-zero for each move that some episode made. The site must outlive the result.
 */
struct topology *topology_new(struct catalog *catalog, const uint32_t *move_uses,
                              const struct site *site);
struct topology *topology_ref(struct topology *topology);
void topology_unref(struct topology *topology);

/* Whether every move of `old` still means the same. */
bool topology_extends(const struct topology *topology, const struct topology *old);

/* NOWHERE for a node that is newer than the topology. */
static inline uint32_t canonical_node(const struct topology *topology, uint32_t node)
{
    if (node >= topology->node_count)
        return NOWHERE;
    return topology->canonical_nodes ? topology->canonical_nodes[node] : node;
}

static inline uint32_t canonical_move(const struct topology *topology, uint32_t move)
{
    return topology->canonical_moves ? topology->canonical_moves[move] : move;
}

static inline const struct map_edge *edge_of(const struct topology *topology, uint32_t action)
{
    return topology->edges ? topology->edges[action] : NULL;
}

static inline struct ids actions_at(const struct topology *topology, uint32_t node)
{
    return groups_get(&topology->actions_by_node, node);
}

static inline struct ids moves_of(const struct topology *topology, uint32_t action)
{
    return groups_get(&topology->moves_by_action, action);
}

#define FOR_EACH_OUTCOME(name, topology, action)                                                   \
    for (uint32_t name = (topology)->moves_by_action.first[action];                                \
         (name) < (topology)->moves_by_action.first[(action) + 1]; (name)++)

/* Includes the move that starts an episode there, so their episodes are the node's column of Q. */
static inline struct ids moves_into(const struct topology *topology, uint32_t node)
{
    return groups_get(&topology->moves_by_end, node);
}

static inline uint32_t move_origin(const struct topology *topology, uint32_t move)
{
    return topology->actions[topology->moves[move].action].node;
}

/* Whether routes may use the move. A stray from an edge of the map must not become a way to that
 * place. Without a map nothing says that it is none. */
static inline bool leads_on(const struct topology *topology, uint32_t move)
{
    struct move parts = topology->moves[move];
    if (edge_of(topology, parts.action))
        return !topology->failures[move];
    return parts.to != NOWHERE && parts.to != topology->actions[parts.action].node;
}

static inline uint32_t arrival_count(const struct topology *topology)
{
    return topology->arrivals.first[topology->node_count];
}
