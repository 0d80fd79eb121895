/* What a VDA 5050 state message, of version 2 or 3, says about a vehicle's way. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <yajl/yajl_tree.h>

/* A node or an edge of an order. */
typedef struct {
    const char *id;
    int64_t sequence;
    bool is_released;
} OrderPart;

typedef struct {
    /* Owns all the strings. */
    yajl_val json;
    const char *manufacturer;
    const char *serial;
    int64_t header;
    int64_t time;
    const char *order;
    /* Its ID is "" if the vehicle knows none. */
    OrderPart last_node;
    /* The OrderParts still ahead, by sequence number. */
    GArray *nodes;
    GArray *edges;
    /* The ID of a node that the vehicle says it cannot reach, or NULL. */
    const char *unreachable;
    bool follows_orders;
    bool is_driving;
    bool is_paused;
} VdaState;

/* `text` is the payload, perhaps after its topic and a space. Returns NULL without an error for a
 * message of another topic. */
VdaState *vda_state_parse(const char *text, size_t size, GError **error);
void vda_state_free(VdaState *state);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(VdaState, vda_state_free)

/* FIELD=VALUE for a top-level field, and for `loads` "loaded" or "unloaded". NULL if the message
 * has no such value. The caller frees it. */
char *vda_state_tag(const VdaState *state, const char *field);
