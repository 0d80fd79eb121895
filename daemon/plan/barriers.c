#include "daemon/plan/barriers.h"

#include "daemon/base/hash.h"
#include "daemon/evidence/strays.h"
#include "daemon/memory/selection.h"
#include "proto/contract.h"

struct moves {
    GArray *blocked;
    GArray *shunned;
};

static void block(struct barriers *barriers, uint32_t move, bool vetoes, struct moves *moves)
{
    id_array_add(moves->blocked, move);
    uint32_t action = barriers->topology->moves[move].action;
    if (vetoes && !barriers->vetoed[action])
        barriers->signature += hash_wide(action);
    barriers->vetoed[action] |= vetoes;
}

/* For a move that is closed because of where it ends. */
static void block_by_end(struct barriers *barriers, uint32_t move, struct moves *moves)
{
    bool is_outgrown = is_outgrown_stray(barriers->memory, move);
    block(barriers, move, !is_outgrown, moves);
    if (!is_outgrown)
        return;
    id_array_add(moves->shunned, move);
    barriers->signature += hash_wide((uint64_t)move << 32);
}

static void close_node(struct barriers *barriers, uint32_t node, struct moves *moves)
{
    node = canonical_node(barriers->topology, node);
    if (node == NOWHERE)
        return;
    FOR_EACH_ID (move, moves_into(barriers->topology, node))
        if (move_origin(barriers->topology, move) == node)
            block(barriers, move, false, moves);
        else
            block_by_end(barriers, move, moves);
}

static void close_action(struct barriers *barriers, uint32_t action, struct moves *moves)
{
    FOR_EACH_ID (move, moves_of(barriers->topology, action))
        block(barriers, move, true, moves);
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

static bool may_be_among(const struct restrictions *restrictions, char **names, size_t count,
                         const char *stated)
{
    return count == 0 ||
           (stated && *stated ? names_contain(names, count, stated) : !restrictions->is_fleet);
}

static bool is_in_scope(const Enad__V1__Scope *scope, const struct restrictions *restrictions)
{
    return !scope ||
           (may_be_among(restrictions, scope->vehicle_types, scope->n_vehicle_types,
                         restrictions->vehicle ? restrictions->vehicle->type : "") &&
            may_be_among(restrictions, scope->robots, scope->n_robots, restrictions->robot) &&
            (scope->n_tags == 0 ||
             context_names_any(restrictions->context, scope->tags, scope->n_tags)));
}

/* The set of the nodes as the topology has them, but for those of `except`. */
static struct ids canonical_set(const struct barriers *barriers, struct ids nodes,
                                struct ids except)
{
    uint32_t *set = POOL_ARRAY(barriers->pool, uint32_t, nodes.count);
    uint32_t count = 0;
    FOR_EACH_ID (node, nodes) {
        set[count] = canonical_node(barriers->topology, node);
        count += set[count] != NOWHERE && !id_set_has(except, set[count]);
    }
    return ids_make_set(set, count);
}

static void list_closures(struct barriers *barriers, struct ids goals)
{
    const struct closures *all = barriers->memory->closures;
    const struct ids none = {0};
    barriers->closures = POOL_ARRAY(barriers->pool, struct closure, all->count);
    for (uint32_t i = 0; i < all->count; i++) {
        struct closure closure = all->at[i];
        if (!is_in_scope(closure.record->scope, barriers->restrictions))
            continue;
        closure.nodes =
            canonical_set(barriers, closure.nodes, closure.record->no_transit ? goals : none);
        closure.to_nodes = canonical_set(barriers, closure.to_nodes, none);
        closure.namesakes = canonical_set(barriers, closure.namesakes, none);
        if (closure.nodes.count || closure.record->region)
            barriers->closures[barriers->closure_count++] = closure;
    }
}

static size_t count_above(const struct barriers *barriers, const Enad__V1__Ceiling *ceiling,
                          const struct attribute **entries)
{
    const GArray *all = g_hash_table_lookup(barriers->memory->site.attributes, ceiling->attribute);
    *entries = all ? (const struct attribute *)all->data : NULL;
    size_t count = 0;
    while (all && count < all->len && (*entries)[count].value > ceiling->max)
        count++;
    return count;
}

static bool obstructs(const struct barriers *barriers, struct obstacles regions, uint32_t move)
{
    struct point from = barriers->topology->positions[move_origin(barriers->topology, move)];
    struct point to = barriers->topology->positions[barriers->topology->moves[move].to];
    return !isnan(from.x) && !isnan(to.x) &&
           !line_is_clear(regions, barriers->memory->site.space->definition->clearance, from, to,
                          false);
}

/* On a map a region holds on every floor, and stops whatever ends in it or crosses it. */
static bool obstructs_on_map(const struct barriers *barriers, struct obstacles regions,
                             uint32_t move)
{
    const struct point *positions = barriers->topology->map_positions;
    uint32_t origin = move_origin(barriers->topology, move);
    uint32_t end = barriers->topology->moves[move].to;
    return positions && origin != end && way_enters(regions, positions[origin], positions[end]);
}

static bool closure_names_action(const struct barriers *barriers, const struct closure *closure,
                                 uint32_t action)
{
    const struct memory *memory = barriers->memory;
    const struct topology *topology = barriers->topology;
    uint32_t node = topology->actions[action].node;
    uint32_t label = catalog_find(memory->catalog, TABLE_LABELS, closure->record->action);
    /* Episodes may know an edge by another name than the map's. */
    FOR_EACH_ID (move,
                 label && topology->stored_labels ? moves_of(topology, action) : (struct ids){0})
        if (topology->stored_labels[move] == label)
            return true;
    g_autoptr(GArray) named = id_array_new();
    uint32_t first = memory_find_actions(memory, node, closure->record->action, named);
    /* The name may come from a renaming that has been undone. */
    const Enad__V1__Pins *pins = closure->record->pins;
    if (pins && pins->n_namesakes > 1) {
        if (!edge_of(topology, first) && edge_of(topology, action))
            return id_set_has(closure->namesakes, topology->targets[action]);
        FOR_EACH_ID (namesake,
                     closure->namesakes.count > 1 || !first ? closure->namesakes : (struct ids){0})
            memory_find_actions(memory, node, node_name(memory, namesake), named);
    }
    id_array_make_set(named);
    return id_set_has(ids_of(named), action);
}

bool closure_stops_move(const struct barriers *barriers, const struct closure *closure,
                        uint32_t move)
{
    const Enad__V1__Inhibition *record = closure->record;
    struct move parts = barriers->topology->moves[move];
    if (record->region) {
        struct obstacle region = obstacle_of_region(record->region);
        struct obstacles regions = {&region, 1};
        return (barriers->topology->positions && obstructs(barriers, regions, move)) ||
               obstructs_on_map(barriers, regions, move);
    }
    return closes_edge(record) &&
           id_set_has(closure->nodes, move_origin(barriers->topology, move)) &&
           (!*record->to_node || id_set_has(closure->to_nodes, parts.to)) &&
           (!*record->action || closure_names_action(barriers, closure, parts.action));
}

static void close_edges(struct barriers *barriers, const struct closure *closure, uint32_t node,
                        struct moves *moves)
{
    FOR_EACH_ID (action, actions_at(barriers->topology, node))
        FOR_EACH_ID (move, moves_of(barriers->topology, action))
            if (closure_stops_move(barriers, closure, move) && *closure->record->action)
                block(barriers, move, true, moves);
            else if (closure_stops_move(barriers, closure, move))
                block_by_end(barriers, move, moves);
}

static void apply_closure(struct barriers *barriers, const struct closure *closure,
                          struct moves *moves)
{
    FOR_EACH_ID (node, closure->nodes)
        if (closes_edge(closure->record))
            close_edges(barriers, closure, node, moves);
        else
            close_node(barriers, node, moves);
}

/* The node or the action at this place in the map, or 0 if the vehicle may pass it. */
static uint32_t forbidden_node(const struct barriers *barriers, uint32_t index)
{
    const struct site_map *map = barriers->memory->site.map;
    const Enad__V1__MapNode *node = map->definition->nodes[index];
    return permits_admit(node->permits, node->n_permits, barriers->restrictions->vehicle)
               ? NOWHERE
               : canonical_node(barriers->topology, map->nodes[index]);
}

static uint32_t forbidden_action(const struct barriers *barriers, uint32_t index)
{
    const struct map_edge *edge = &barriers->memory->site.map->edges[index];
    bool open =
        !edge->record->locked && permits_admit(edge->record->permits, edge->record->n_permits,
                                               barriers->restrictions->vehicle);
    return open ? 0 : barriers->topology->moves[edge->move].action;
}

static bool map_forbids_node(const struct barriers *barriers, uint32_t node)
{
    const struct site_map *map = barriers->memory->site.map;
    FOR_EACH_ID (index, map ? ids_of(map->restricted_nodes) : (struct ids){0})
        if (canonical_node(barriers->topology, map->nodes[index]) == node &&
            forbidden_node(barriers, index))
            return true;
    return false;
}

bool barriers_forbid_action(const struct barriers *barriers, uint32_t action)
{
    const struct site_map *map = barriers->memory->site.map;
    FOR_EACH_ID (index, map ? ids_of(map->restricted_edges) : (struct ids){0})
        if (barriers->topology->moves[map->edges[index].move].action == action &&
            forbidden_action(barriers, index))
            return true;
    return false;
}

static void apply_map(struct barriers *barriers, const struct site_map *map, struct moves *moves)
{
    FOR_EACH_ID (move, ids_of(barriers->topology->off_map_moves))
        block(barriers, move, false, moves);
    FOR_EACH_ID (index, ids_of(map->restricted_nodes))
        close_node(barriers, forbidden_node(barriers, index), moves);
    FOR_EACH_ID (index, ids_of(map->restricted_edges)) {
        uint32_t action = forbidden_action(barriers, index);
        if (action)
            close_action(barriers, action, moves);
    }
}

/* The walls come first. */
static void list_obstacles(struct barriers *barriers)
{
    const struct restrictions *restrictions = barriers->restrictions;
    const struct space *space = barriers->memory->site.space;
    struct obstacles walls = space ? space->walls : (struct obstacles){0};
    struct obstacle *all =
        POOL_ARRAY(barriers->pool, struct obstacle,
                   walls.count + barriers->closure_count + restrictions->region_count);
    size_t count = 0;
    for (; count < walls.count; count++)
        all[count] = walls.at[count];
    for (uint32_t i = 0; i < barriers->closure_count; i++)
        if (barriers->closures[i].record->region)
            all[count++] = obstacle_of_region(barriers->closures[i].record->region);
    for (size_t i = 0; i < restrictions->region_count; i++)
        all[count++] = obstacle_of_region(restrictions->regions[i]);
    barriers->obstacles = (struct obstacles){all, count};
    barriers->regions = (struct obstacles){all + walls.count, count - walls.count};
}

static void close_regions(struct barriers *barriers, struct moves *moves)
{
    const struct space *space = barriers->memory->site.space;
    for (uint32_t i = 0; i < space->waypoints.count && barriers->regions.count; i++) {
        bool inside = lies_within(barriers->regions, space->waypoints.points[i]);
        FOR_EACH_ID (move, moves_into(barriers->topology,
                                      canonical_node(barriers->topology, space->nodes[i]))) {
            bool enters = obstructs(barriers, barriers->regions, move);
            if (enters || inside)
                block(barriers, move, enters, moves);
        }
    }
}

static void close_regions_on_map(struct barriers *barriers, struct moves *moves)
{
    const struct topology *topology = barriers->topology;
    for (uint32_t node = 1; node < topology->node_count && barriers->regions.count; node++) {
        if (isnan(topology->map_positions[node].x))
            continue;
        if (lies_within(barriers->regions, topology->map_positions[node])) {
            close_node(barriers, node, moves);
            continue;
        }
        FOR_EACH_ID (move, moves_into(topology, node))
            if (obstructs_on_map(barriers, barriers->regions, move))
                block_by_end(barriers, move, moves);
    }
}

static void apply_all(struct barriers *barriers, struct moves *moves)
{
    const struct topology *topology = barriers->topology;
    if (topology->illegal)
        memcpy(barriers->vetoed, topology->illegal, topology->action_count);
    for (uint32_t i = 0; i < barriers->closure_count; i++)
        apply_closure(barriers, &barriers->closures[i], moves);
    FOR_EACH_ID (node, barriers->restrictions->avoided_nodes)
        close_node(barriers, node, moves);
    for (size_t i = 0; i < barriers->restrictions->ceiling_count; i++) {
        const struct attribute *entries;
        for (size_t above = count_above(barriers, barriers->restrictions->ceilings[i], &entries);
             above-- > 0;)
            close_node(barriers, entries[above].node, moves);
    }
    FOR_EACH_ID (action, barriers->restrictions->avoided_actions)
        close_action(barriers, action, moves);
    if (barriers->memory->site.map && !barriers->restrictions->ignores_map)
        apply_map(barriers, barriers->memory->site.map, moves);
    if (site_has_positions(&barriers->memory->site))
        list_obstacles(barriers);
    if (barriers->memory->site.space)
        close_regions(barriers, moves);
    if (topology->map_positions)
        close_regions_on_map(barriers, moves);
}

struct barriers barriers_raise(const struct memory *memory, const struct restrictions *restrictions,
                               struct ids goals, struct pool *pool)
{
    struct barriers barriers = {memory, memory->topology, pool, restrictions,
                                .vetoed = POOL_ZEROS(pool, bool, memory->topology->action_count)};
    g_autoptr(GArray) blocked = id_array_new();
    g_autoptr(GArray) shunned = id_array_new();
    list_closures(&barriers, goals);
    apply_all(&barriers, &(struct moves){blocked, shunned});
    barriers.shunned_moves = ids_make_set(pool_copy_array(pool, shunned), shunned->len);
    barriers.blocked_moves = ids_make_set(pool_copy_array(pool, blocked), blocked->len);
    return barriers;
}

static void key_append_message(GByteArray *key, const ProtobufCMessage *message, struct pool *pool)
{
    ProtobufCBinaryData bytes = pool_pack(pool, message);
    g_byte_array_append(key, (const uint8_t *)&message->descriptor, sizeof(void *));
    g_byte_array_append(key, (const uint8_t *)&bytes.len, sizeof(bytes.len));
    g_byte_array_append(key, bytes.data, (guint)bytes.len);
}

void barriers_append_key(const struct barriers *barriers, GByteArray *key)
{
    const struct restrictions *restrictions = barriers->restrictions;
    key_append_ids(key, restrictions->avoided_nodes);
    key_append_ids(key, restrictions->avoided_actions);
    if (restrictions->vehicle && barriers->memory->site.map)
        key_append_message(key, &restrictions->vehicle->base, barriers->pool);
    for (uint32_t i = 0; i < barriers->closure_count; i++)
        /* An early one has no version of memory to show for itself. */
        if (barriers->closures[i].record->scope || barriers->closures[i].inhibition->is_early)
            key_append_ids(key,
                           (struct ids){(const uint32_t *)&barriers->closures[i].record->id, 2});
    for (size_t i = 0; i < restrictions->ceiling_count; i++)
        key_append_message(key, &restrictions->ceilings[i]->base, barriers->pool);
    for (size_t i = 0; i < restrictions->region_count; i++)
        key_append_message(key, &restrictions->regions[i]->base, barriers->pool);
}

Enad__V1__NodeAttribute *barriers_find_excess(const struct barriers *barriers, uint32_t node)
{
    for (size_t i = 0; i < barriers->restrictions->ceiling_count; i++) {
        const struct attribute *entries;
        for (size_t above = count_above(barriers, barriers->restrictions->ceilings[i], &entries);
             above-- > 0;) {
            if (canonical_node(barriers->topology, entries[above].node) != node)
                continue;
            Enad__V1__NodeAttribute *excess =
                NEW_MESSAGE(barriers->pool, NodeAttribute, node_attribute);
            excess->node = node_name(barriers->memory, node);
            excess->name = barriers->restrictions->ceilings[i]->attribute;
            excess->value = entries[above].value;
            return excess;
        }
    }
    return NULL;
}

bool barriers_close_node(const struct barriers *barriers, uint32_t node)
{
    for (uint32_t i = 0; i < barriers->closure_count; i++)
        if (closure_closes_node(&barriers->closures[i], node))
            return true;
    return id_set_has(barriers->restrictions->avoided_nodes, node) ||
           barriers_find_excess(barriers, node) || map_forbids_node(barriers, node);
}

bool barriers_close_untried(const struct barriers *barriers, uint32_t from, uint32_t to)
{
    for (uint32_t i = 0; i < barriers->closure_count; i++) {
        const struct closure *closure = &barriers->closures[i];
        const Enad__V1__Inhibition *record = closure->record;
        if (closes_edge(record) && id_set_has(closure->nodes, from) &&
            (!*record->to_node || id_set_has(closure->to_nodes, to)) &&
            (!*record->action || id_set_has(closure->namesakes, to) ||
             memory_find_node(barriers->memory, record->action) == to))
            return true;
    }
    return barriers_close_node(barriers, to);
}
