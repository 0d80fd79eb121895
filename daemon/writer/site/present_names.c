#include "daemon/writer/site/present_names.h"

#include "proto/contract.h"

void present_names_list_renamings(const struct memory *memory, struct pool *pool,
                                  Enad__V1__ListEpisodesResponse *response)
{
    g_autoptr(GHashTable) old_names = g_hash_table_new(g_str_hash, g_str_equal);
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, memory->site.aliases);
    for (void *node; g_hash_table_iter_next(&iterator, &node, NULL);)
        g_hash_table_add(old_names, key_name(catalog_name(memory->catalog, TABLE_NODES,
                                                          GPOINTER_TO_UINT(node))));
    g_autoptr(GList) names = g_list_sort(g_hash_table_get_keys(old_names), (GCompareFunc)strcmp);
    response->renamings =
        POOL_ARRAY(pool, Enad__V1__RenameNodeRequest *, g_hash_table_size(old_names));
    for (const GList *name = names; name && response->n_renamings < MAX_LIST_ENTRIES;
         name = name->next) {
        uint32_t node = memory_find_node(memory, name->data);
        if (node == NOWHERE ||
            g_str_equal(key_name(memory->topology->node_names[node]), name->data))
            continue;
        Enad__V1__RenameNodeRequest *renaming =
            NEW_MESSAGE(pool, RenameNodeRequest, rename_node_request);
        renaming->node = name->data;
        renaming->new_name = key_name(memory->topology->node_names[node]);
        response->renamings[response->n_renamings++] = renaming;
    }
}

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
