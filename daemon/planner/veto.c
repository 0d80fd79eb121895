#include "daemon/planner/veto.h"

#include <inttypes.h>

static struct recency newest_with_move(const struct memory *memory, uint32_t move)
{
    struct recency newest = {INT64_MIN, 0};
    struct scan scan;
    scan_begin(&scan, (struct scan_filter){memory, .moves = {&move, 1}, .wanted = 1,
                                           .headers_only = true});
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
    if (closed != NOWHERE)
        return closure_closes_node(closure, closed);
    FOR_EACH_ID (move, moves_of(query->topology, action))
        if (closure_stops_move(query, closure, move))
            return true;
    return false;
}

static void name_inhibitions(const struct query *query, uint32_t action, uint32_t closed,
                             Enad__V1__Veto *veto)
{
    g_autoptr(GArray) ids = g_array_new(false, false, sizeof(uint64_t));
    for (uint32_t i = 0; i < query->closure_count; i++)
        if (stands_against(query, &query->closures[i], action, closed))
            g_array_append_val(ids, query->closures[i].record->id);
    veto->inhibition_ids = pool_copy_array(query->pool, ids);
    veto->n_inhibition_ids = ids->len;
}

static Enad__V1__VetoKind blame_node(const struct query *query, uint32_t closed,
                                     Enad__V1__Veto *veto)
{
    if (veto->n_inhibition_ids)
        return VETO(INHIBITED);
    if (id_set_has(query->avoided_nodes, closed))
        return VETO(AVOIDED_NODE);
    veto->attribute = barriers_find_excess(query, closed);
    return veto->attribute ? VETO(OVER_CEILING) : VETO(NOT_PERMITTED);
}

static Enad__V1__VetoKind blame_action(const struct query *query, uint32_t action)
{
    for (uint32_t i = 0; i < query->closure_count; i++)
        if (!query->closures[i].record->region &&
            stands_against(query, &query->closures[i], action, NOWHERE))
            return VETO(EDGE_INHIBITED);
    return barriers_forbid_action(query, action) ? VETO(NOT_PERMITTED) : VETO(OBSTRUCTED);
}

Enad__V1__Veto *veto_describe(const struct query *query, uint32_t action)
{
    Enad__V1__Veto *veto = NEW_MESSAGE(query->pool, Veto, veto);
    veto->action = NEW_MESSAGE(query->pool, Action, action);
    veto->action->node = node_name(query->memory, query->topology->actions[action].node);
    veto->action->name = action_name(query->memory, action);
    if (id_set_has(query->avoided_actions, action)) {
        veto->kind = VETO(AVOIDED_ACTION);
        return veto;
    }
    const struct topology *topology = query->topology;
    if (topology->edges && !topology->edges[action] && topology->lengths[action] == 0) {
        veto->kind = VETO(OFF_MAP);
        return veto;
    }
    uint32_t closed = find_closed_end(query, action, &veto->episode_id);
    veto->closed_node = node_name(query->memory, closed);
    name_inhibitions(query, action, closed, veto);
    veto->kind = closed != NOWHERE ? blame_node(query, closed, veto) : blame_action(query, action);
    return veto;
}

/* The reason of the veto's first inhibition, in brackets after a space; or nothing. */
static const char *quote_reason(const struct query *query, const Enad__V1__Veto *veto)
{
    for (uint32_t i = 0; i < query->closure_count && veto->n_inhibition_ids; i++) {
        const Enad__V1__Inhibition *record = query->closures[i].record;
        if (record->id == veto->inhibition_ids[0] && *record->reason)
            return pool_printf(query->pool, " (%s)", record->reason);
    }
    return "";
}

char *veto_word(const struct query *query, const Enad__V1__Veto *veto)
{
    struct pool *pool = query->pool;
    const char *state = "the request avoids";
    switch (veto->kind) {
    case VETO(AVOIDED_ACTION):
        return "is avoided by the request";
    case VETO(OBSTRUCTED):
        return pool_printf(pool, "runs into a wall or a closed region%s",
                           quote_reason(query, veto));
    case VETO(OFF_MAP):
        return "is not on the map";
    case VETO(EDGE_INHIBITED):
        return pool_printf(pool, "is inhibited%s", quote_reason(query, veto));
    case VETO(NOT_PERMITTED):
        state = query->request->vehicle ? "the map closes to this vehicle and load"
                                        : "the map closes to a request that states no vehicle";
        if (!*veto->closed_node)
            return pool_printf(pool, "is an edge that %s", state);
        break;
    case VETO(INHIBITED):
        state = pool_printf(pool, "is inhibited%s", quote_reason(query, veto));
        break;
    case VETO(OVER_CEILING):
        state = pool_printf(pool, "is above the ceiling with %s %g", veto->attribute->name,
                            veto->attribute->value);
        break;
    default:
        break;
    }
    if (!veto->episode_id)
        return pool_printf(pool, "leads to '%s', which %s", veto->closed_node, state);
    return pool_printf(pool, "led episode %" PRIu64 " into '%s', which %s", veto->episode_id,
                       veto->closed_node, state);
}
