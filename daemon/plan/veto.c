#include "daemon/plan/veto.h"

#include <inttypes.h>

#include "daemon/memory/scan.h"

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
static uint32_t find_closed_end(const struct barriers *barriers, uint32_t action,
                                uint64_t *episode_id)
{
    const struct memory *memory = barriers->memory;
    uint32_t closed = NOWHERE;
    struct recency witness = {INT64_MIN, 0};
    FOR_EACH_ID (move, moves_of(barriers->topology, action)) {
        uint32_t end = barriers->topology->moves[move].to;
        if (end == NOWHERE || end == barriers->topology->actions[action].node ||
            !id_set_has(barriers->blocked_moves, move) || !barriers_close_node(barriers, end))
            continue;
        /* An outgrown stray is named only where it is all that stands in the way. */
        if (barriers->vetoed[action] && id_set_has(barriers->shunned_moves, move))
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

static bool stands_against(const struct barriers *barriers, const struct closure *closure,
                           uint32_t action, uint32_t closed)
{
    if (closed != NOWHERE)
        return closure_closes_node(closure, closed);
    FOR_EACH_ID (move, moves_of(barriers->topology, action))
        if (closure_stops_move(barriers, closure, move))
            return true;
    return false;
}

static void name_inhibitions(const struct barriers *barriers, uint32_t action, uint32_t closed,
                             Enad__V1__Veto *veto)
{
    g_autoptr(GArray) ids = g_array_new(false, false, sizeof(uint64_t));
    for (uint32_t i = 0; i < barriers->closure_count; i++)
        if (stands_against(barriers, &barriers->closures[i], action, closed))
            g_array_append_val(ids, barriers->closures[i].record->id);
    veto->inhibition_ids = pool_copy_array(barriers->pool, ids);
    veto->n_inhibition_ids = ids->len;
}

static Enad__V1__VetoKind blame_node(const struct barriers *barriers, uint32_t closed,
                                     Enad__V1__Veto *veto)
{
    if (veto->n_inhibition_ids)
        return VETO(INHIBITED);
    if (id_set_has(barriers->restrictions->avoided_nodes, closed))
        return VETO(AVOIDED_NODE);
    veto->attribute = barriers_find_excess(barriers, closed);
    return veto->attribute ? VETO(OVER_CEILING) : VETO(NOT_PERMITTED);
}

static Enad__V1__VetoKind blame_action(const struct barriers *barriers, uint32_t action)
{
    for (uint32_t i = 0; i < barriers->closure_count; i++)
        if (!barriers->closures[i].record->region &&
            stands_against(barriers, &barriers->closures[i], action, NOWHERE))
            return VETO(EDGE_INHIBITED);
    return barriers_forbid_action(barriers, action) ? VETO(NOT_PERMITTED) : VETO(OBSTRUCTED);
}

Enad__V1__Veto *veto_describe(const struct barriers *barriers, uint32_t action)
{
    Enad__V1__Veto *veto = NEW_MESSAGE(barriers->pool, Veto, veto);
    veto->action = NEW_MESSAGE(barriers->pool, Action, action);
    veto->action->node = node_name(barriers->memory, barriers->topology->actions[action].node);
    veto->action->name = action_name(barriers->memory, action);
    if (id_set_has(barriers->restrictions->avoided_actions, action)) {
        veto->kind = VETO(AVOIDED_ACTION);
        return veto;
    }
    const struct topology *topology = barriers->topology;
    if (topology->edges && !topology->edges[action] && topology->lengths[action] == 0) {
        veto->kind = VETO(OFF_MAP);
        return veto;
    }
    uint32_t closed = find_closed_end(barriers, action, &veto->episode_id);
    veto->closed_node = node_name(barriers->memory, closed);
    name_inhibitions(barriers, action, closed, veto);
    veto->kind =
        closed != NOWHERE ? blame_node(barriers, closed, veto) : blame_action(barriers, action);
    return veto;
}

/* The reason of the veto's first inhibition, in brackets after a space; or nothing. */
static const char *quote_reason(const struct barriers *barriers, const Enad__V1__Veto *veto)
{
    for (uint32_t i = 0; i < barriers->closure_count && veto->n_inhibition_ids; i++) {
        const Enad__V1__Inhibition *record = barriers->closures[i].record;
        if (record->id == veto->inhibition_ids[0] && *record->reason)
            return pool_printf(barriers->pool, " (%s)", record->reason);
    }
    return "";
}

char *veto_word(const struct barriers *barriers, const Enad__V1__Veto *veto)
{
    struct pool *pool = barriers->pool;
    const char *state = "the request avoids";
    switch (veto->kind) {
    case VETO(AVOIDED_ACTION):
        return "is avoided by the request";
    case VETO(OBSTRUCTED):
        return pool_printf(pool, "runs into a wall or a closed region%s",
                           quote_reason(barriers, veto));
    case VETO(OFF_MAP):
        return "is not on the map";
    case VETO(EDGE_INHIBITED):
        return pool_printf(pool, "is inhibited%s", quote_reason(barriers, veto));
    case VETO(NOT_PERMITTED):
        state = barriers->restrictions->vehicle
                    ? "the map closes to this vehicle and load"
                    : "the map closes to a request that states no vehicle";
        if (!*veto->closed_node)
            return pool_printf(pool, "is an edge that %s", state);
        break;
    case VETO(INHIBITED):
        state = pool_printf(pool, "is inhibited%s", quote_reason(barriers, veto));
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
