/* Which place a VDA 5050 vehicle's last node stands for, and whether the vehicle is still there.
 *
 * Not every node of an order is a place. After a cancelled order, the next may begin at a temporary
 * node wherever the vehicle stands. An update may add a stitching node on top of the last one, to
 * carry new actions. */
#pragma once

#include "client/maps/site.h"
#include "client/vda5050/vda_state.h"

typedef struct {
    /* The site map's nodes by name. Empty without a map. */
    GHashTable *mapped;
    /* The names of the nodes that vehicles have been at. */
    GHashTable *visited;
} KnownPlaces;

/* `map` may be NULL, and is borrowed. */
void known_places_init(KnownPlaces *places, const SiteMap *map);
void known_places_clear(KnownPlaces *places);

/* Starts as all zeroes. */
typedef struct {
    /* Owned by KnownPlaces. NULL if the way to the next node is no step. */
    const char *place;
    /* Where the order puts that place, and the order's update when the vehicle got there. */
    Spot node;
    int64_t order_update;
    /* Where the vehicle last drove or reached a node. */
    Spot rest;
    /* How long it has had a released node ahead and no action to wait for. */
    int64_t free_micros;
    bool has_left;
    bool was_steered;
    /* Some vehicles always report the same position. */
    bool measures_position;
} Whereabouts;

/* In each of these, `previous` is the vehicle's message before `state`. */

/* Accounts for the time between two messages. `is_on_order` says that the nodes ahead in `previous`
 * follow its last node. Returns whether the vehicle was moved without driving. */
bool whereabouts_follow(Whereabouts *whereabouts, bool is_on_order, const VdaState *previous,
                        const VdaState *state);

/* The vehicle names a node, and no known step led there. `previous` may be NULL. */
void whereabouts_take_up(Whereabouts *whereabouts, KnownPlaces *places, const OrderPart *node,
                         const VdaState *previous, const VdaState *state);

/* Returns whether this next node only repeats the place. Otherwise it changes nothing. */
bool whereabouts_pass_stitch(Whereabouts *whereabouts, const KnownPlaces *places,
                             const OrderPart *node, const VdaState *previous,
                             const VdaState *state);

void whereabouts_reach(Whereabouts *whereabouts, KnownPlaces *places, const OrderPart *node,
                       const VdaState *state);
