#include "daemon/writer/site/present_names.h"

void present_names_leave(Enad__V1__Episode *episode)
{
    for (size_t i = 0; episode && i < episode->n_nodes; i++)
        episode->nodes[i] = key_name(episode->nodes[i]);
}

static uint32_t node_at(const struct writer *writer, const Enad__V1__Episode *episode, size_t visit)
{
    return visit < episode->n_nodes
               ? catalog_find(writer->working.catalog, TABLE_NODES, episode->nodes[visit])
               : NOWHERE;
}

void present_names_apply(const struct writer *writer, Enad__V1__Episode *episode)
{
    const struct topology *topology = writer->memory->topology;
    struct catalog *catalog = writer->working.catalog;
    /* The names of coded nodes follow from their codes. */
    for (size_t i = 0; i < episode->n_nodes && topology->canonical_moves && !episode->n_codes;
         i++) {
        uint32_t node = node_at(writer, episode, i);
        if (i < episode->n_actions && *episode->actions[i]) {
            uint32_t label = catalog_find(catalog, TABLE_LABELS, episode->actions[i]);
            /* The episode made the move, so nothing is added. */
            uint32_t move = catalog_add_move(catalog, node, label, node_at(writer, episode, i + 1));
            if (move < topology->move_count)
                episode->actions[i] = topology->action_names[topology->moves[move].action];
        }
        if (node < topology->node_count)
            episode->nodes[i] = topology->node_names[canonical_node(topology, node)];
    }
    present_names_leave(episode);
}
