#include "client/vda5050/hindrance.h"

#include <inttypes.h>

/* A later one tells the user more. */
typedef enum {
    SAME_NODE = 1,
    NO_NODE,
    NO_ORDER,
    NOT_AUTOMATIC,
    NOT_NEWER,
    NO_PLACE,
    SAME_ID,
    SEQUENCE,
} Obstacle;

static Obstacle find_obstacle(const VdaState *previous, const VdaState *state)
{
    if (!state->follows_orders)
        return NOT_AUTOMATIC;
    if (!*state->order)
        return NO_ORDER;
    if (!*state->last_node.id)
        return NO_NODE;
    if (!previous || !g_str_equal(previous->order, state->order) || !*previous->last_node.id)
        return SAME_NODE;
    int64_t stride = state->last_node.sequence - previous->last_node.sequence;
    bool is_same_id = g_str_equal(previous->last_node.id, state->last_node.id);
    if (is_same_id && stride == 0)
        return SAME_NODE;
    if (state->time < previous->time ||
        (state->time == previous->time && state->header <= previous->header))
        return NOT_NEWER;
    if (is_same_id)
        return SAME_ID;
    return stride == NODE_STRIDE ? NO_PLACE : SEQUENCE;
}

static char *describe(Obstacle obstacle, const VdaState *previous, const VdaState *state)
{
    switch (obstacle) {
    case SAME_NODE:
        return g_strdup("reports no second node within one order");
    case NO_NODE:
        return g_strdup("leaves lastNodeId empty");
    case NO_ORDER:
        return g_strdup("has no orderId");
    case NOT_AUTOMATIC:
        return g_strdup_printf("is in the mode %s, not AUTOMATIC or SEMIAUTOMATIC", state->mode);
    case NOT_NEWER:
        return g_strdup("reports its nodes with a timestamp that does not advance");
    case NO_PLACE:
        return g_strdup_printf("comes from '%s', which is taken for a temporary node or is not "
                               "in the order",
                               previous->last_node.id);
    case SAME_ID:
        return g_strdup_printf("gives one node after another the ID '%s'", state->last_node.id);
    case SEQUENCE:
        break;
    }
    return g_strdup_printf("goes from lastNodeSequenceId %" PRId64 " to %" PRId64
                           ", but the standard numbers an order's nodes 0, 2, 4 and so on, so "
                           "nodes in between may have been missed",
                           previous->last_node.sequence, state->last_node.sequence);
}

void hindrance_observe(Hindrance *hindrance, const VdaState *previous, const VdaState *state)
{
    bool changes_node = previous && (previous->last_node.sequence != state->last_node.sequence ||
                                     !g_str_equal(previous->last_node.id, state->last_node.id));
    hindrance->node_changes += changes_node;
    Obstacle obstacle = find_obstacle(previous, state);
    /* A vehicle that is parked says little about why others yield nothing. */
    int rank = (int)obstacle + (changes_node || state->is_driving ? SEQUENCE : 0);
    if (rank <= hindrance->rank)
        return;
    g_autofree char *cause = describe(obstacle, previous, state);
    g_free(hindrance->cause);
    hindrance->cause = g_strdup_printf("the vehicle '%s' %s", state->serial, cause);
    hindrance->rank = rank;
}

void hindrance_clear(Hindrance *hindrance)
{
    g_free(hindrance->cause);
}
