#include "daemon/memory/topology.h"

enum {
    NO_OWNER = UINT32_MAX
};

/* Returns how many owners other than 0 have members. */
static uint32_t group(struct groups *groups, const uint32_t *owners, uint32_t member_count,
                      uint32_t owner_count)
{
    uint32_t *first = g_new0(uint32_t, owner_count + 2);
    for (uint32_t member = 0; member < member_count; member++)
        if (owners[member] != NO_OWNER)
            first[owners[member] + 2]++;
    uint32_t in_use = 0;
    for (uint32_t owner = 0; owner < owner_count; owner++) {
        in_use += owner > 0 && first[owner + 2] > 0;
        first[owner + 2] += first[owner + 1];
    }
    *groups = (struct groups){first, g_new(uint32_t, first[owner_count + 1] + 1)};
    for (uint32_t member = 0; member < member_count; member++)
        if (owners[member] != NO_OWNER)
            groups->members[first[owners[member] + 1]++] = member;
    return in_use;
}

struct topology *topology_new(const struct catalog *catalog, const uint32_t *move_uses)
{
    struct catalog_sizes sizes = catalog_sizes(catalog);
    uint32_t nodes = sizes.of[TABLE_NODES];
    uint32_t actions = sizes.of[TABLE_ACTIONS];
    uint32_t moves = sizes.of[TABLE_MOVES];
    struct topology *topology = g_atomic_rc_box_new(struct topology);
    *topology = (struct topology){
        .node_count = nodes,
        .action_count = actions,
        .move_count = moves,
        .actions = g_memdup2(catalog_actions(catalog), actions * sizeof(struct action)),
        .moves = g_memdup2(catalog_moves(catalog), moves * sizeof(struct move)),
    };

    g_autofree uint32_t *owners = g_new(uint32_t, MAX(moves, actions));
    for (uint32_t move = 0; move < moves; move++)
        owners[move] = move_uses[move] ? topology->moves[move].action : NO_OWNER;
    topology->actions_in_use = group(&topology->moves_by_action, owners, moves, actions);

    for (uint32_t move = 0; move < moves; move++)
        owners[move] = move_uses[move] ? topology->moves[move].to : NO_OWNER;
    topology->nodes_in_use = group(&topology->moves_by_end, owners, moves, nodes);

    for (uint32_t action = 0; action < actions; action++) {
        bool taken = action > 0 && moves_of(topology, action).count > 0;
        owners[action] = taken ? topology->actions[action].node : NO_OWNER;
    }
    group(&topology->actions_by_node, owners, actions, nodes);
    return topology;
}

struct topology *topology_ref(struct topology *topology)
{
    return g_atomic_rc_box_acquire(topology);
}

static void clear_groups(struct groups *groups)
{
    g_free(groups->first);
    g_free(groups->members);
}

static void clear_topology(void *data)
{
    struct topology *topology = data;
    g_free(topology->actions);
    g_free(topology->moves);
    clear_groups(&topology->actions_by_node);
    clear_groups(&topology->moves_by_action);
    clear_groups(&topology->moves_by_end);
}

void topology_unref(struct topology *topology)
{
    g_atomic_rc_box_release_full(topology, clear_topology);
}
