#include "daemon/planner/barriers.h"

#include <inttypes.h>

static void block(struct query *query, uint32_t move, bool vetoes, GArray *blocked)
{
    if (!(query->marks[move] & MARK_BLOCKED))
        id_array_add(blocked, move);
    query->marks[move] |= MARK_BLOCKED;
    query->vetoed[query->topology->moves[move].action] |= vetoes;
}

static void close_node(struct query *query, uint32_t node, GArray *blocked)
{
    if (node == NOWHERE || node >= query->topology->node_count)
        return;
    FOR_EACH_ID (move, moves_into(query->topology, node))
        block(query, move, move_origin(query->topology, move) != node, blocked);
}

static size_t count_above(const struct query *query, const Enad__V1__Ceiling *ceiling,
                          const struct attribute **entries)
{
    const GArray *all = g_hash_table_lookup(query->memory->attributes, ceiling->attribute);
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
           !line_is_clear(regions, query->memory->space->definition->clearance, from, to, false);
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
    const struct closures *closures = query->memory->closures;
    struct obstacles walls = query->memory->space->walls;
    struct obstacle *all = ARENA_ARRAY(query->arena, struct obstacle,
                                       walls.count + closures->count + request->n_avoid_regions);
    size_t count = walls.count;
    memcpy(all, walls.at, count * sizeof(*all));
    for (uint32_t i = 0; i < closures->count; i++)
        if (closures->at[i].record->region)
            all[count++] = obstacle_of_region(closures->at[i].record->region);
    for (size_t i = 0; i < request->n_avoid_regions; i++)
        all[count++] = obstacle_of_region(request->avoid_regions[i]);
    query->obstacles = (struct obstacles){all, count};
    query->regions = (struct obstacles){all + walls.count, count - walls.count};
}

static void close_regions(struct query *query, GArray *blocked)
{
    const struct space *space = query->memory->space;
    list_obstacles(query);
    for (uint32_t i = 0; i < space->waypoints.count && query->regions.count; i++) {
        bool inside = lies_within(query->regions, space->waypoints.points[i]);
        FOR_EACH_ID (move, moves_into(query->topology, space->nodes[i])) {
            bool enters = obstructs(query, query->regions, move);
            if (enters || inside)
                block(query, move, enters, blocked);
        }
    }
}

void barriers_raise(struct query *query)
{
    const struct topology *topology = query->topology;
    const struct closures *closures = query->memory->closures;
    g_autoptr(GArray) blocked = id_array_new();
    if (topology->illegal)
        memcpy(query->vetoed, topology->illegal, topology->action_count);
    for (uint32_t i = 0; i < closures->count; i++)
        close_node(query, closures->at[i].node, blocked);
    FOR_EACH_ID (node, query->avoided_nodes)
        close_node(query, node, blocked);
    for (size_t i = 0; i < query->request->n_ceilings; i++) {
        const struct attribute *entries;
        for (size_t above = count_above(query, query->request->ceilings[i], &entries); above-- > 0;)
            close_node(query, entries[above].node, blocked);
    }
    FOR_EACH_ID (action, query->avoided_actions)
        FOR_EACH_ID (move, moves_of(topology, action))
            block(query, move, true, blocked);
    if (query->memory->space)
        close_regions(query, blocked);
    query->blocked_moves = ids_make_set(arena_copy_array(query->arena, blocked), blocked->len);
}

static Enad__V1__NodeAttribute *find_excess(const struct query *query, uint32_t node)
{
    for (size_t i = 0; i < query->request->n_ceilings; i++) {
        const struct attribute *entries;
        for (size_t above = count_above(query, query->request->ceilings[i], &entries);
             above-- > 0;) {
            if (entries[above].node != node)
                continue;
            Enad__V1__NodeAttribute *excess =
                NEW_MESSAGE(query->arena, NodeAttribute, node_attribute);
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
    const struct closures *closures = query->memory->closures;
    for (uint32_t i = 0; i < closures->count; i++)
        if (closures->at[i].node == node)
            return true;
    return id_set_has(query->avoided_nodes, node) || find_excess(query, node);
}

static struct recency newest_with_move(const struct memory *memory, uint32_t move)
{
    struct recency newest = {INT64_MIN, 0};
    struct scan scan;
    scan_begin(&scan, (struct scan_filter){memory, .moves = {&move, 1}});
    for (struct episode episode; scan_next(&scan, &episode); scan_skip_older(&scan, newest))
        if (is_newer(episode_recency(episode), newest))
            newest = episode_recency(episode);
    return newest;
}

/* Of the action's moves into closed nodes, the end of the one made most recently; or NOWHERE. */
static uint32_t find_closed_end(const struct query *query, uint32_t action, uint64_t *episode_id)
{
    const struct memory *memory = query->memory;
    uint32_t closed = NOWHERE;
    struct recency witness = {INT64_MIN, 0};
    FOR_EACH_ID (move, moves_of(query->topology, action)) {
        uint32_t end = query->topology->moves[move].to;
        if (end == NOWHERE || end == query->topology->actions[action].node ||
            !(query->marks[move] & MARK_BLOCKED) || !barriers_close_node(query, end))
            continue;
        struct recency newest = newest_with_move(memory, move);
        if (closed == NOWHERE || is_newer(newest, witness) ||
            (newest.id == witness.id &&
             strcmp(node_name(memory, end), node_name(memory, closed)) < 0)) {
            witness = newest;
            closed = end;
        }
    }
    *episode_id = witness.id;
    return closed;
}

static bool stands_against(const struct query *query, const struct closure *closure,
                           uint32_t action, uint32_t closed)
{
    if (closed != NOWHERE || !closure->record->region)
        return closed != NOWHERE && closure->node == closed;
    struct obstacle region = obstacle_of_region(closure->record->region);
    FOR_EACH_ID (move, moves_of(query->topology, action))
        if (query->memory->space && obstructs(query, (struct obstacles){&region, 1}, move))
            return true;
    return false;
}

static void name_inhibitions(const struct query *query, uint32_t action, uint32_t closed,
                             Enad__V1__Veto *veto)
{
    const struct closures *closures = query->memory->closures;
    g_autoptr(GArray) ids = g_array_new(false, false, sizeof(uint64_t));
    for (uint32_t i = 0; i < closures->count; i++)
        if (stands_against(query, &closures->at[i], action, closed))
            g_array_append_val(ids, closures->at[i].record->id);
    veto->inhibition_ids = arena_copy_array(query->arena, ids);
    veto->n_inhibition_ids = ids->len;
}

Enad__V1__Veto *barriers_describe(const struct query *query, uint32_t action)
{
    Enad__V1__Veto *veto = NEW_MESSAGE(query->arena, Veto, veto);
    veto->action = NEW_MESSAGE(query->arena, Action, action);
    veto->action->node = node_name(query->memory, query->topology->actions[action].node);
    veto->action->name = action_name(query->memory, action);
    if (id_set_has(query->avoided_actions, action)) {
        veto->kind = VETO(AVOIDED_ACTION);
        return veto;
    }
    uint32_t closed = find_closed_end(query, action, &veto->episode_id);
    veto->closed_node = node_name(query->memory, closed);
    name_inhibitions(query, action, closed, veto);
    if (closed == NOWHERE)
        veto->kind = VETO(OBSTRUCTED);
    else if (veto->n_inhibition_ids)
        veto->kind = VETO(INHIBITED);
    else if (id_set_has(query->avoided_nodes, closed))
        veto->kind = VETO(AVOIDED_NODE);
    else
        veto->kind = VETO(OVER_CEILING);
    veto->attribute = veto->kind == VETO(OVER_CEILING) ? find_excess(query, closed) : NULL;
    return veto;
}

/* The reason of the veto's first inhibition, in brackets after a space; or nothing. */
static const char *quote_reason(const struct query *query, const Enad__V1__Veto *veto)
{
    const struct closures *closures = query->memory->closures;
    for (uint32_t i = 0; i < closures->count && veto->n_inhibition_ids; i++) {
        const Enad__V1__Inhibition *record = closures->at[i].record;
        if (record->id == veto->inhibition_ids[0] && *record->reason)
            return arena_printf(query->arena, " (%s)", record->reason);
    }
    return "";
}

char *barriers_word(const struct query *query, const Enad__V1__Veto *veto)
{
    struct arena *arena = query->arena;
    const char *state = "the request avoids";
    switch (veto->kind) {
    case VETO(AVOIDED_ACTION):
        return "is avoided by the request";
    case VETO(OBSTRUCTED):
        return arena_printf(arena, "runs into a wall or a closed region%s",
                            quote_reason(query, veto));
    case VETO(INHIBITED):
        state = arena_printf(arena, "is inhibited%s", quote_reason(query, veto));
        break;
    case VETO(OVER_CEILING):
        state = arena_printf(arena, "is above the ceiling with %s %g", veto->attribute->name,
                             veto->attribute->value);
        break;
    default:
        break;
    }
    return arena_printf(arena, "led episode %" PRIu64 " into '%s', which %s", veto->episode_id,
                        veto->closed_node, state);
}
