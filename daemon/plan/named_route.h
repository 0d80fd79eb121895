/* Turns the names of a caller's route into moves. */
#pragma once

#include "daemon/plan/query.h"
#include "daemon/route/network.h"

struct named_route {
    /* Why it cannot be driven, or NULL. */
    Enad__V1__NoRoute *no_route;
    struct network network;
    struct ids moves;
    /* How many of the moves lie before each stop, and before the end. */
    struct ids stops;
};

/* The query's goals are the route's places. `actions` is NULL, or has a name for each step. A
 * station is passed at the node that is cheapest for the whole route. */
struct named_route named_route_resolve(const struct query *query, char *const *actions);
