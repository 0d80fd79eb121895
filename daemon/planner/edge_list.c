#include "daemon/planner/edge_list.h"

#include <inttypes.h>

#include "daemon/planner/option.h"
#include "proto/contract.h"

/* Returns NULL for an action that leads nowhere, unless the map has it so. */
static Enad__V1__EdgeEstimate *describe_action(const struct guide *guide, uint32_t action)
{
    const struct query *query = guide->query;
    const struct map_edge *edge = edge_of(query->topology, action);
    struct option option = {query->topology->actions[action].node, .action = action};
    option_find_end(guide, &option);
    bool merged_away = edge && query->topology->moves[edge->move].to == option.node &&
                       !g_str_equal(edge->record->from_node, edge->record->to_node);
    if (merged_away || (!edge && option.next == NOWHERE))
        return NULL;
    Enad__V1__EdgeEstimate *estimate = NEW_MESSAGE(query->pool, EdgeEstimate, edge_estimate);
    estimate->from_node = node_name(query->memory, option.node);
    estimate->to_node =
        node_name(query->memory, edge ? query->topology->moves[edge->move].to : option.next);
    estimate->action = action_name(query->memory, action);
    FOR_EACH_ID (move, moves_of(query->topology, action))
        estimate->tries += graph_tries(guide->graph, move);
    estimate->chance = edge ? graph_true_chance(guide->graph, action, edge->move) : option.chance;
    estimate->seconds =
        graph_seconds(guide->graph, action) / (estimate->chance > 0 ? estimate->chance : 1);
    estimate->measured = graph_estimate(guide->graph, action)->true_seconds > 0;
    return estimate;
}

static void list_renamings(const struct query *query, Enad__V1__ListEdgesResponse *response)
{
    const struct topology *topology = query->topology;
    size_t count = MIN(g_hash_table_size(query->memory->site.aliases), MAX_PAGE_SIZE);
    response->renamings = POOL_ARRAY(query->pool, Enad__V1__Renaming *, count);
    for (uint32_t node = 1; node < topology->node_count && response->n_renamings < count; node++) {
        if (canonical_node(topology, node) == node)
            continue;
        Enad__V1__Renaming *renaming = NEW_MESSAGE(query->pool, Renaming, renaming);
        renaming->node = node_name(query->memory, node);
        renaming->new_name = node_name(query->memory, canonical_node(topology, node));
        response->renamings[response->n_renamings++] = renaming;
    }
}

static void list_lone_nodes(const struct guide *guide, Enad__V1__ListEdgesResponse *response)
{
    const struct query *query = guide->query;
    const struct topology *topology = query->topology;
    g_autofree bool *has_edge = g_new0(bool, topology->node_count);
    for (uint32_t action = 1; action < topology->action_count; action++) {
        struct option option = {topology->actions[action].node, .action = action};
        option_find_end(guide, &option);
        if (option.next != NOWHERE)
            has_edge[option.node] = has_edge[option.next] = true;
    }
    size_t most = MIN(topology->nodes_in_use, MAX_PAGE_SIZE);
    response->lone_nodes = POOL_ARRAY(query->pool, char *, most);
    for (uint32_t node = 1; node < topology->node_count && response->n_lone_nodes < most; node++)
        if (topology->known_nodes[node] && !has_edge[node])
            response->lone_nodes[response->n_lone_nodes++] = node_name(query->memory, node);
}

bool list_edges(const struct workspace *workspace, Enad__V1__Context *context, uint64_t first,
                Enad__V1__ListEdgesResponse *response)
{
    const struct site_map *map = workspace->memory->site.map;
    uint64_t end = map ? map->definition->n_edges : workspace->memory->topology->action_count;
    Enad__V1__PlanStepRequest request = ENAD__V1__PLAN_STEP_REQUEST__INIT;
    request.context = context;
    g_auto(Query) query;
    query_init(&query, workspace, &request, (struct journey){0});
    if (!effort_spend(workspace->effort, end * EFFORT_PER_STATE))
        return false;
    struct guide guide = {&query, .graph = graph_obtain(&query)};
    if (!guide.graph)
        return false;
    response->unknown_tags =
        selection_unknown_tags(query.memory, context, NULL, query.pool, &response->n_unknown_tags);
    response->edges = POOL_ARRAY(query.pool, Enad__V1__EdgeEstimate *, MAX_PAGE_SIZE);
    if (first == 0)
        list_renamings(&query, response);
    if (first == 0 && !map)
        list_lone_nodes(&guide, response);
    uint64_t next = map ? first : MAX(first, 1);
    for (; next < end && response->n_edges < MAX_PAGE_SIZE; next++) {
        Enad__V1__EdgeEstimate *estimate = describe_action(
            &guide, map ? query.topology->moves[map->edges[next].move].action : (uint32_t)next);
        if (!estimate)
            continue;
        estimate->map_index = map ? (uint32_t)next : 0;
        response->edges[response->n_edges++] = estimate;
    }
    if (next < end)
        response->next_page_token = pool_printf(query.pool, "%" PRIu64, next);
    guide_close(&guide);
    return true;
}
