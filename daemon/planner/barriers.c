#include "daemon/planner/barriers.h"

#include "daemon/base/hash.h"
#include "proto/contract.h"

static void block(struct query *query, uint32_t move, bool vetoes, GArray *blocked)
{
    if (!(query->marks[move] & MARK_BLOCKED))
        id_array_add(blocked, move);
    query->marks[move] |= MARK_BLOCKED;
    uint32_t action = query->topology->moves[move].action;
    if (vetoes && !query->vetoed[action])
        query->veto_signature += hash_wide(action);
    query->vetoed[action] |= vetoes;
}

static void close_node(struct query *query, uint32_t node, GArray *blocked)
{
    node = canonical_node(query->topology, node);
    if (node == NOWHERE)
        return;
    FOR_EACH_ID (move, moves_into(query->topology, node))
        block(query, move, move_origin(query->topology, move) != node, blocked);
}

static void close_action(struct query *query, uint32_t action, GArray *blocked)
{
    FOR_EACH_ID (move, moves_of(query->topology, action))
        block(query, move, true, blocked);
}

static bool context_names_any(const Enad__V1__Context *context, char **tags, size_t count)
{
    for (size_t i = 0; i < count && context; i++)
        if (names_contain(context->all, context->n_all, tags[i]) ||
            names_contain(context->any, context->n_any, tags[i]) ||
            names_contain(context->prefer, context->n_prefer, tags[i]))
            return true;
    return false;
}

static bool may_be_among(char **names, size_t count, const char *stated)
{
    return count == 0 || !*stated || names_contain(names, count, stated);
}

static bool is_in_scope(const Enad__V1__Scope *scope, const Enad__V1__PlanStepRequest *request)
{
    return !scope || (may_be_among(scope->vehicle_types, scope->n_vehicle_types,
                                   request->vehicle ? request->vehicle->type : "") &&
                      may_be_among(scope->robots, scope->n_robots, request->robot) &&
                      (scope->n_tags == 0 ||
                       context_names_any(request->context, scope->tags, scope->n_tags)));
}

static void list_closures(struct query *query)
{
    const struct closures *all = query->memory->closures;
    query->closures = POOL_ARRAY(query->pool, struct closure, all->count);
    for (uint32_t i = 0; i < all->count; i++) {
        struct closure closure = all->at[i];
        closure.node = canonical_node(query->topology, closure.node);
        closure.to_node = canonical_node(query->topology, closure.to_node);
        if (is_in_scope(closure.record->scope, query->request) &&
            !(closure.record->no_transit && query_is_goal(query, closure.node)))
            query->closures[query->closure_count++] = closure;
    }
}

static size_t count_above(const struct query *query, const Enad__V1__Ceiling *ceiling,
                          const struct attribute **entries)
{
    const GArray *all = g_hash_table_lookup(query->memory->site.attributes, ceiling->attribute);
    *entries = all ? (const struct attribute *)all->data : NULL;
    size_t count = 0;
    while (all && count < all->len && (*entries)[count].value > ceiling->max)
        count++;
    return count;
}

static bool obstructs(const struct query *query, struct obstacles regions, uint32_t move)
{
    struct point from = query->topology->positions[move_origin(query->topology, move)];
    struct point to = query->topology->positions[query->topology->moves[move].to];
    return !isnan(from.x) && !isnan(to.x) &&
           !line_is_clear(regions, query->memory->site.space->definition->clearance, from, to,
                          false);
}

/* A closure stays with an edge that a new map calls something else, as the edge's history does. */
static bool closure_names_action(const struct query *query, const struct closure *closure,
                                 uint32_t action)
{
    const struct topology *topology = query->topology;
    g_autoptr(GArray) named = id_array_new();
    memory_find_actions(query->memory, closure->node, closure->record->action, named);
    uint32_t label = catalog_find(query->memory->catalog, TABLE_LABELS, closure->record->action);
    FOR_EACH_ID (move, topology->stored_labels ? moves_of(topology, action) : (struct ids){0})
        if (topology->stored_labels[move] == label)
            return true;
    id_array_make_set(named);
    return id_set_has(ids_of(named), action);
}

bool closure_stops_move(const struct query *query, const struct closure *closure, uint32_t move)
{
    const Enad__V1__Inhibition *record = closure->record;
    struct move parts = query->topology->moves[move];
    if (record->region) {
        struct obstacle region = obstacle_of_region(record->region);
        return query->topology->positions && obstructs(query, (struct obstacles){&region, 1}, move);
    }
    return closes_edge(record) && closure->node == move_origin(query->topology, move) &&
           (!*record->to_node || (closure->to_node == parts.to && parts.to != NOWHERE)) &&
           (!*record->action || closure_names_action(query, closure, parts.action));
}

static void apply_closure(struct query *query, const struct closure *closure, GArray *blocked)
{
    if (!closes_edge(closure->record)) {
        close_node(query, closure->node, blocked);
        return;
    }
    FOR_EACH_ID (action, actions_at(query->topology, closure->node))
        FOR_EACH_ID (move, moves_of(query->topology, action))
            if (closure_stops_move(query, closure, move))
                block(query, move, true, blocked);
}

/* The node or the action at this place in the map, or 0 if the request's vehicle may pass it. */
static uint32_t forbidden_node(const struct query *query, uint32_t index)
{
    const struct site_map *map = query->memory->site.map;
    const Enad__V1__MapNode *node = map->definition->nodes[index];
    return permits_admit(node->permits, node->n_permits, query->request->vehicle)
               ? NOWHERE
               : canonical_node(query->topology, map->nodes[index]);
}

static uint32_t forbidden_action(const struct query *query, uint32_t index)
{
    const struct map_edge *edge = &query->memory->site.map->edges[index];
    bool open =
        !edge->record->locked &&
        permits_admit(edge->record->permits, edge->record->n_permits, query->request->vehicle);
    return open ? 0 : query->topology->moves[edge->move].action;
}

static bool map_forbids_node(const struct query *query, uint32_t node)
{
    const struct site_map *map = query->memory->site.map;
    FOR_EACH_ID (index, map ? ids_of(map->restricted_nodes) : (struct ids){0})
        if (canonical_node(query->topology, map->nodes[index]) == node &&
            forbidden_node(query, index))
            return true;
    return false;
}

bool barriers_forbid_action(const struct query *query, uint32_t action)
{
    const struct site_map *map = query->memory->site.map;
    FOR_EACH_ID (index, map ? ids_of(map->restricted_edges) : (struct ids){0})
        if (query->topology->moves[map->edges[index].move].action == action &&
            forbidden_action(query, index))
            return true;
    return false;
}

static void apply_map(struct query *query, const struct site_map *map, GArray *blocked)
{
    FOR_EACH_ID (move, ids_of(query->topology->off_map_moves))
        block(query, move, false, blocked);
    FOR_EACH_ID (index, ids_of(map->restricted_nodes))
        close_node(query, forbidden_node(query, index), blocked);
    FOR_EACH_ID (index, ids_of(map->restricted_edges)) {
        uint32_t action = forbidden_action(query, index);
        if (action)
            close_action(query, action, blocked);
    }
}

static bool lies_within(struct obstacles regions, struct point point)
{
    for (size_t i = 0; i < regions.count; i++)
        if (obstacle_gap(&regions.at[i], point) <= 0)
            return true;
    return false;
}

/* The walls come first. */
static void list_obstacles(struct query *query)
{
    const Enad__V1__PlanStepRequest *request = query->request;
    struct obstacles walls = query->memory->site.space->walls;
    struct obstacle *all =
        POOL_ARRAY(query->pool, struct obstacle,
                   walls.count + query->closure_count + request->n_avoid_regions);
    size_t count = walls.count;
    memcpy(all, walls.at, count * sizeof(*all));
    for (uint32_t i = 0; i < query->closure_count; i++)
        if (query->closures[i].record->region)
            all[count++] = obstacle_of_region(query->closures[i].record->region);
    for (size_t i = 0; i < request->n_avoid_regions; i++)
        all[count++] = obstacle_of_region(request->avoid_regions[i]);
    query->obstacles = (struct obstacles){all, count};
    query->regions = (struct obstacles){all + walls.count, count - walls.count};
}

static void close_regions(struct query *query, GArray *blocked)
{
    const struct space *space = query->memory->site.space;
    list_obstacles(query);
    for (uint32_t i = 0; i < space->waypoints.count && query->regions.count; i++) {
        bool inside = lies_within(query->regions, space->waypoints.points[i]);
        FOR_EACH_ID (
            move, moves_into(query->topology, canonical_node(query->topology, space->nodes[i]))) {
            bool enters = obstructs(query, query->regions, move);
            if (enters || inside)
                block(query, move, enters, blocked);
        }
    }
}

void barriers_raise(struct query *query)
{
    const struct topology *topology = query->topology;
    g_autoptr(GArray) blocked = id_array_new();
    list_closures(query);
    if (topology->illegal)
        memcpy(query->vetoed, topology->illegal, topology->action_count);
    for (uint32_t i = 0; i < query->closure_count; i++)
        apply_closure(query, &query->closures[i], blocked);
    FOR_EACH_ID (node, query->avoided_nodes)
        close_node(query, node, blocked);
    for (size_t i = 0; i < query->request->n_ceilings; i++) {
        const struct attribute *entries;
        for (size_t above = count_above(query, query->request->ceilings[i], &entries); above-- > 0;)
            close_node(query, entries[above].node, blocked);
    }
    FOR_EACH_ID (action, query->avoided_actions)
        close_action(query, action, blocked);
    if (query->memory->site.map && !query->journey.imagined)
        apply_map(query, query->memory->site.map, blocked);
    if (query->memory->site.space)
        close_regions(query, blocked);
    query->blocked_moves = ids_make_set(pool_copy_array(query->pool, blocked), blocked->len);
}

Enad__V1__NodeAttribute *barriers_find_excess(const struct query *query, uint32_t node)
{
    for (size_t i = 0; i < query->request->n_ceilings; i++) {
        const struct attribute *entries;
        for (size_t above = count_above(query, query->request->ceilings[i], &entries);
             above-- > 0;) {
            if (canonical_node(query->topology, entries[above].node) != node)
                continue;
            Enad__V1__NodeAttribute *excess =
                NEW_MESSAGE(query->pool, NodeAttribute, node_attribute);
            excess->node = node_name(query->memory, node);
            excess->name = query->request->ceilings[i]->attribute;
            excess->value = entries[above].value;
            return excess;
        }
    }
    return NULL;
}

bool barriers_close_node(const struct query *query, uint32_t node)
{
    for (uint32_t i = 0; i < query->closure_count; i++)
        if (closure_closes_node(&query->closures[i], node))
            return true;
    return id_set_has(query->avoided_nodes, node) || barriers_find_excess(query, node) ||
           map_forbids_node(query, node);
}

bool barriers_close_untried(const struct query *query, uint32_t from, uint32_t to)
{
    for (uint32_t i = 0; i < query->closure_count; i++) {
        const struct closure *closure = &query->closures[i];
        const Enad__V1__Inhibition *record = closure->record;
        if (closes_edge(record) && closure->node == from &&
            (!*record->to_node || closure->to_node == to) &&
            (!*record->action || memory_find_node(query->memory, record->action) == to))
            return true;
    }
    return barriers_close_node(query, to);
}
