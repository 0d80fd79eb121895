/* Writes a route as a VDA 5050 order, or as an update of one. */
#pragma once

#include "client/formats/documents/document.h"
#include "client/vda5050/mapped_route.h"

/* The fields that say whose order it is, and which. */
typedef struct {
    const char *version;
    const char *manufacturer;
    const char *serial;
    const char *order_id;
    uint32_t header_id;
    uint32_t update_id;
    /* Only in an update, and borrowed from the message before: the zone set if any, and the last
     * released node, which the update must repeat unchanged. */
    const Value *zone_set;
    const Value *decision_point;
    const char *decision_node;
    uint32_t first_sequence;
    /* For nodes to which the site map gives neither a mapId nor a floor. */
    const char *map_id;
} OrderHead;

typedef struct {
    /* How many of the route's edges are released, and how many more are sent. */
    size_t base;
    size_t horizon;
    /* Within how many metres a node counts as passed. 0 leaves that to the vehicle. */
    double deviation;
} OrderShape;

/* Whether the text is a version 2.x.y or 3.x.y. */
bool is_order_version(const char *text);

/* Gives the head of the update that follows this order message. */
bool order_head_after(const Value *message, OrderHead *head, GError **error);

void write_order(yajl_gen json, const OrderHead *head, const OrderShape *shape,
                 const MappedRoute *route);

/* The edgeId of a move that has no name of its own. The caller frees it. */
char *unnamed_edge_id(const char *from, const char *to);
