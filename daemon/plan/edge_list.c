#include "daemon/plan/edge_list.h"

#include <inttypes.h>

#include "daemon/plan/costs.h"
#include "daemon/route/option.h"
#include "proto/contract.h"

static uint64_t count_failures(const struct knowledge *knowledge, uint32_t action, uint32_t end)
{
    uint64_t failures = 0;
    FOR_EACH_ID (move, moves_of(knowledge->topology, action))
        if (knowledge->topology->moves[move].to != end)
            failures += estimates_tries(knowledge->layers[LAYER_ACTIVE], move);
    return failures;
}

/* Returns NULL for an action that leads nowhere, unless the map has it so. */
static Enad__V1__EdgeEstimate *describe_action(const struct workspace *workspace,
                                               const struct costs *costs, uint32_t action)
{
    const struct map_edge *edge = edge_of(workspace->memory->topology, action);
    struct option option = {workspace->memory->topology->actions[action].node, .action = action};
    option_find_end(&(struct network){workspace->memory->topology, .prices = costs->prices},
                    &option);
    bool merged_away = edge && workspace->memory->topology->moves[edge->move].to == option.node &&
                       !g_str_equal(edge->record->from_node, edge->record->to_node);
    if (merged_away || (!edge && option.next == NOWHERE))
        return NULL;
    Enad__V1__EdgeEstimate *estimate = NEW_MESSAGE(workspace->pool, EdgeEstimate, edge_estimate);
    estimate->from_node = node_name(workspace->memory, option.node);
    uint32_t end = edge ? workspace->memory->topology->moves[edge->move].to : option.next;
    estimate->to_node = node_name(workspace->memory, end);
    estimate->action = action_name(workspace->memory, action);
    struct full_quote full = costs_quote(costs, action);
    double arriving = (1 - full.quote.loss) * option.chance;
    estimate->tries = estimates_action_tries(costs->knowledge.layers[LAYER_ACTIVE],
                                             costs->knowledge.topology, action);
    estimate->failures = count_failures(&costs->knowledge, action, end);
    estimate->chance = full.success * option.chance;
    estimate->seconds =
        arriving > 0 ? with_retries(full.lasting_seconds, arriving) : full.lasting_seconds;
    estimate->measured = full.traits & TRAIT_TIMED;
    return estimate;
}

static void list_renamings(const struct workspace *workspace, Enad__V1__ListEdgesResponse *response)
{
    const struct topology *topology = workspace->memory->topology;
    size_t count = topology->canonical_nodes ? MIN(topology->node_count, MAX_PAGE_SIZE) : 0;
    g_autoptr(GHashTable) listed = g_hash_table_new(g_str_hash, g_str_equal);
    response->renamings = POOL_ARRAY(workspace->pool, Enad__V1__Renaming *, count);
    for (uint32_t node = 1; node < topology->node_count && response->n_renamings < count; node++) {
        uint32_t place = canonical_node(topology, node);
        char *name = topology->node_names[node];
        /* A name that has passed to another place is no old name of this one. */
        if (place == node || g_str_equal(name, topology->node_names[place]) ||
            memory_find_node(workspace->memory, name) !=
                (topology->known_nodes[place] ? place : NOWHERE) ||
            !g_hash_table_add(listed, name))
            continue;
        Enad__V1__Renaming *renaming = NEW_MESSAGE(workspace->pool, Renaming, renaming);
        renaming->node = node_name(workspace->memory, node);
        renaming->new_name = node_name(workspace->memory, canonical_node(topology, node));
        response->renamings[response->n_renamings++] = renaming;
    }
}

static void list_lone_nodes(const struct workspace *workspace, const struct costs *costs,
                            Enad__V1__ListEdgesResponse *response)
{
    const struct topology *topology = workspace->memory->topology;
    g_autofree bool *has_edge = g_new0(bool, topology->node_count);
    for (uint32_t action = 1; action < topology->action_count; action++) {
        struct option option = {topology->actions[action].node, .action = action};
        option_find_end(&(struct network){workspace->memory->topology, .prices = costs->prices},
                        &option);
        if (option.next != NOWHERE)
            has_edge[option.node] = has_edge[option.next] = true;
    }
    size_t most = MIN(topology->nodes_in_use, MAX_PAGE_SIZE);
    response->lone_nodes = POOL_ARRAY(workspace->pool, char *, most);
    for (uint32_t node = 1; node < topology->node_count && response->n_lone_nodes < most; node++)
        if (topology->known_nodes[node] && !has_edge[node])
            response->lone_nodes[response->n_lone_nodes++] = node_name(workspace->memory, node);
}

bool list_edges(const struct workspace *workspace, Enad__V1__Context *context, uint64_t first,
                Enad__V1__ListEdgesResponse *response)
{
    const struct site_map *map = workspace->memory->site.map;
    uint64_t end = map ? map->definition->n_edges : workspace->memory->topology->action_count;
    struct selection selection;
    selection_init(&selection, workspace->memory, context, NULL, workspace->pool);
    struct costs costs;
    if (!costs_obtain(workspace, &selection, 0, TRAFFIC_AS_USUAL, &costs))
        return false;
    response->unknown_tags = selection_unknown_tags(workspace->memory, context, NULL,
                                                    workspace->pool, &response->n_unknown_tags);
    response->edges = POOL_ARRAY(workspace->pool, Enad__V1__EdgeEstimate *, MAX_PAGE_SIZE);
    if (first == 0)
        list_renamings(workspace, response);
    if (first == 0 && !map)
        list_lone_nodes(workspace, &costs, response);
    uint64_t next = map ? first : MAX(first, 1);
    for (; next < end && response->n_edges < MAX_PAGE_SIZE; next++) {
        Enad__V1__EdgeEstimate *estimate =
            describe_action(workspace, &costs,
                            map ? workspace->memory->topology->moves[map->edges[next].move].action
                                : (uint32_t)next);
        if (!estimate)
            continue;
        estimate->map_index = map ? (uint32_t)next : 0;
        response->edges[response->n_edges++] = estimate;
    }
    if (next < end)
        response->next_page_token = pool_printf(workspace->pool, "%" PRIu64, next);
    return true;
}
