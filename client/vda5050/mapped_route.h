/* A route together with what the site map says of its nodes and edges. */
#pragma once

#include "client/maps/site.h"

typedef struct {
    /* As the map has it, which is how vehicles know it, whatever it was renamed to since. */
    const char *name;
    /* NULL without a map. */
    const MapNode *node;
    /* Of the edge that leads here. The action is NULL if it is only named after this node. */
    const char *action;
    double speed_limit;
} RouteStop;

typedef struct {
    /* The start, and the end of each step. */
    RouteStop *stops;
    size_t count;
    Response *site;
} MappedRoute;

/* `route` starts as all zeroes. It borrows from `start` and `answer`. */
bool mapped_route_fetch(MappedRoute *route, EnadClient *client, const char *start,
                        const Enad__V1__PlanStepResponse *answer, GError **error);
void mapped_route_clear(MappedRoute *route);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(MappedRoute, mapped_route_clear)
