/* Which actions leave each node and where they have ended, over all episodes. Immutable. */
#pragma once

#include "daemon/memory/space.h"

struct topology {
    /* Bounds of the IDs, not counts of those in use. */
    uint32_t node_count;
    uint32_t action_count;
    uint32_t move_count;
    struct action *actions;
    struct move *moves;
    /* These hold only what some episode did. */
    struct groups actions_by_node;
    struct groups moves_by_action;
    struct groups moves_by_end;
    /* NULL without an arena. Per node, NAN if it is no waypoint. */
    struct point *positions;
    /* NULL without an arena. Per action: its metres, or 0; and whether it leads through a wall. */
    double *lengths;
    bool *illegal;
    /* Of the actions that have one; otherwise 0. */
    double mean_length;
    uint32_t nodes_in_use;
    uint32_t actions_in_use;
};

/* `move_uses` is non-zero for each move that some episode made. */
struct topology *topology_new(const struct catalog *catalog, const uint32_t *move_uses,
                              const struct space *space);
struct topology *topology_ref(struct topology *topology);
void topology_unref(struct topology *topology);

static inline struct ids actions_at(const struct topology *topology, uint32_t node)
{
    return groups_get(&topology->actions_by_node, node);
}

static inline struct ids moves_of(const struct topology *topology, uint32_t action)
{
    return groups_get(&topology->moves_by_action, action);
}

/* Includes the move that starts an episode there, so their episodes are the node's column of Q. */
static inline struct ids moves_into(const struct topology *topology, uint32_t node)
{
    return groups_get(&topology->moves_by_end, node);
}

static inline uint32_t move_origin(const struct topology *topology, uint32_t move)
{
    return topology->actions[topology->moves[move].action].node;
}
