/* What a VDA 5050 state message, of version 2 or 3, says about a vehicle's way. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <yajl/yajl_tree.h>

/* Nodes and edges take turns in an order's numbering. */
#define NODE_STRIDE 2
/* The standard asks for a message at each event, but lets those that come together share one. */
#define AT_ONCE_MICROS (2 * G_TIME_SPAN_SECOND)

/* All zeroes is unknown. */
typedef struct {
    bool is_known;
    double x;
    double y;
    /* A hash of the mapId, or 0. It may be known where x and y are not. */
    unsigned map;
} Spot;

/* In metres. NAN unless both are known and on one map. */
double spot_distance(Spot one, Spot other);

static inline bool spots_on_two_maps(Spot one, Spot other)
{
    return one.map && other.map && one.map != other.map;
}

/* A node or an edge of an order. */
typedef struct {
    const char *id;
    int64_t sequence;
    bool is_released;
    Spot position;
} OrderPart;

typedef struct {
    /* Owns all the strings. */
    yajl_val json;
    const char *manufacturer;
    const char *serial;
    int64_t header;
    int64_t time;
    const char *order;
    int64_t order_update;
    /* Its ID is "" if the vehicle knows none. */
    OrderPart last_node;
    /* The OrderParts still ahead, by sequence number. */
    GArray *nodes;
    GArray *edges;
    /* The ID of a node that the vehicle says it cannot reach, or NULL. */
    const char *unreachable;
    Spot position;
    /* From ID to type, which may be "", for each action that has begun and not ended. */
    GHashTable *running_actions;
    unsigned ended_actions;
    bool lists_actions;
    /* How many it carries, or -1 if it does not say. */
    int loads;
    const char *mode;
    bool follows_orders;
    bool is_speed_manual;
    bool is_driving;
    bool is_charging;
    /* By a pause, an emergency stop that a person must lift, or an error that bars driving. */
    bool is_halted;
} VdaState;

/* `text` is the payload, perhaps after its topic and a space. Returns NULL without an error for a
 * message of another topic. */
VdaState *vda_state_parse(const char *text, size_t size, GError **error);
void vda_state_free(VdaState *state);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(VdaState, vda_state_free)

/* The first node ahead, or NULL. */
static inline const OrderPart *vda_state_next_node(const VdaState *state)
{
    return state->nodes->len ? &g_array_index(state->nodes, OrderPart, 0) : NULL;
}

static inline bool vda_state_may_drive_on(const VdaState *state)
{
    return state->nodes->len && vda_state_next_node(state)->is_released;
}

/* Whether what `state` reports has only just happened: no lost message can have told it much
 * earlier. `previous` is the vehicle's message before it, or NULL. */
bool vda_state_is_prompt(const VdaState *previous, const VdaState *state);

/* FIELD=VALUE for a top-level field, and for `loads` "loaded" or "unloaded". NULL if the message
 * has no such value. The caller frees it. */
char *vda_state_tag(const VdaState *state, const char *field);
