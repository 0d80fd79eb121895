#include "client/vda5050/whereabouts.h"

#include <math.h>

/* Two nodes that an order puts this close are one. */
#define SAME_NODE_METRES 0.001
/* The measured position of a standing vehicle wanders by less than the first. Beyond the second,
 * someone has pushed the vehicle or set its position. */
#define STANDING_METRES 0.1
#define MOVED_METRES 1.0

void known_places_init(KnownPlaces *places, const SiteMap *map)
{
    places->mapped = index_map_nodes(map ? map : &(SiteMap){0});
    places->visited = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
}

void known_places_clear(KnownPlaces *places)
{
    g_hash_table_unref(places->mapped);
    g_hash_table_unref(places->visited);
}

static bool is_known(const KnownPlaces *places, const char *name)
{
    return g_hash_table_contains(places->mapped, name) ||
           g_hash_table_contains(places->visited, name);
}

static const char *visit(KnownPlaces *places, const char *name)
{
    char *kept = g_hash_table_lookup(places->visited, name);
    if (!kept)
        g_hash_table_add(places->visited, kept = g_strdup(name));
    return kept;
}

bool whereabouts_follow(Whereabouts *whereabouts, bool is_on_order, const VdaState *previous,
                        const VdaState *state)
{
    bool is_prompt = vda_state_is_prompt(previous, state);
    bool may_drive_on = is_on_order && vda_state_may_drive_on(previous);
    if (may_drive_on && g_hash_table_size(previous->running_actions) == 0)
        whereabouts->free_micros += state->time - previous->time;
    whereabouts->measures_position |= spot_distance(previous->position, state->position) > 0;
    bool was_steered = previous->is_driving && !previous->follows_orders;
    if (previous->is_driving || state->is_driving || !whereabouts->rest.is_known)
        whereabouts->rest = state->position;
    bool was_moved = spot_distance(whereabouts->rest, state->position) > MOVED_METRES;
    whereabouts->was_steered |= was_steered || (was_moved && !previous->follows_orders);
    whereabouts->has_left |=
        was_steered || was_moved || (may_drive_on && (previous->is_driving || !is_prompt));
    return was_moved;
}

static void settle(Whereabouts *whereabouts, const VdaState *state)
{
    whereabouts->order_update = state->order_update;
    whereabouts->rest = state->position;
    whereabouts->free_micros = 0;
}

void whereabouts_reach(Whereabouts *whereabouts, KnownPlaces *places, const OrderPart *node,
                       const VdaState *state)
{
    whereabouts->place = visit(places, node->id);
    whereabouts->node = node->position;
    whereabouts->has_left = whereabouts->was_steered = false;
    settle(whereabouts, state);
}

/* For an order's first node. A vehicle reports no arrival between two orders, so a new name there
 * is for a spot on an edge, or another name for where it already stood. */
static bool is_temporary(const Whereabouts *whereabouts, const KnownPlaces *places,
                         const OrderPart *node, const VdaState *previous, const VdaState *state)
{
    const OrderPart *second =
        state->last_node.sequence ? &state->last_node : vda_state_next_node(state);
    bool stays_put = previous && whereabouts->measures_position && *previous->last_node.id &&
                     spot_distance(previous->position, state->position) < STANDING_METRES;
    return !is_known(places, node->id) &&
           (whereabouts->has_left || stays_put ||
            (second && g_hash_table_contains(places->mapped, second->id)));
}

static bool has_driven_to(const OrderPart *node, const VdaState *previous, const VdaState *state)
{
    if (!state->follows_orders || !*node->id)
        return false;
    if (node->sequence > 0)
        return node->sequence != previous->last_node.sequence;
    /* Some vehicles accept an order whose first node is still some way off. */
    return previous->is_driving && vda_state_may_drive_on(previous) &&
           vda_state_next_node(previous)->sequence == 0;
}

void whereabouts_take_up(Whereabouts *whereabouts, KnownPlaces *places, const OrderPart *node,
                         const VdaState *previous, const VdaState *state)
{
    bool is_same_order = previous && g_str_equal(previous->order, state->order);
    if (is_same_order && has_driven_to(node, previous, state)) {
        whereabouts_reach(whereabouts, places, node, state);
        return;
    }
    whereabouts->was_steered &= is_same_order;
    bool is_place =
        *node->id && !whereabouts->was_steered &&
        (node->sequence > 0 || !is_temporary(whereabouts, places, node, previous, state));
    whereabouts->place = is_place ? visit(places, node->id) : NULL;
    whereabouts->node = node->position;
    if (!is_same_order)
        settle(whereabouts, state);
}

/* It reports the node at once after an update, from where it stands. */
static bool arrives_without_moving(const Whereabouts *whereabouts, const VdaState *previous,
                                   const VdaState *state)
{
    return state->order_update != whereabouts->order_update && !whereabouts->has_left &&
           whereabouts->free_micros <= AT_ONCE_MICROS && state->header == previous->header + 1 &&
           state->last_node.sequence == previous->last_node.sequence + NODE_STRIDE &&
           !(spot_distance(whereabouts->rest, state->position) > STANDING_METRES) &&
           !spots_on_two_maps(whereabouts->rest, state->position);
}

static bool is_stitch(const Whereabouts *whereabouts, const KnownPlaces *places,
                      const OrderPart *node, const VdaState *previous, const VdaState *state)
{
    if (g_strcmp0(whereabouts->place, node->id) == 0)
        return !whereabouts->has_left;
    if (state->order_update == 0 || is_known(places, node->id) ||
        spots_on_two_maps(whereabouts->node, node->position))
        return false;
    double metres = spot_distance(whereabouts->node, node->position);
    return isnan(metres) ? arrives_without_moving(whereabouts, previous, state)
                         : metres < SAME_NODE_METRES;
}

bool whereabouts_pass_stitch(Whereabouts *whereabouts, const KnownPlaces *places,
                             const OrderPart *node, const VdaState *previous, const VdaState *state)
{
    if (!is_stitch(whereabouts, places, node, previous, state))
        return false;
    settle(whereabouts, state);
    return true;
}
