/* One named robot's trip: the route that it was advised, when it should be where, and where it has
 * asked from. Its times are on the clock of that robot's `depart_us`. */
#pragma once

#include "daemon/site/topology.h"

/* The IDs in a trip are those of the memory that it was planned on. */
struct trip_step {
    uint32_t move;
    uint32_t next;
    int64_t due_us;
};

/* Requests in a row from one node are one visit. */
struct visit {
    uint32_t node;
    /* What the last of them advised, or 0; and its price. */
    uint32_t move;
    double price;
    /* The next request came from off the route. */
    bool went_astray;
    /* If the robot then came back to a node of this visit or an earlier one: that lap's price. */
    double lap_price;
};

struct trip {
    char *robot;
    /* Rises with each trip that begins. 0 until it is kept. */
    uint64_t serial;
    /* The name of the node where it began. */
    char *origin;
    /* The route's first stop, and its end. */
    uint32_t stop;
    uint32_t goal;
    int64_t began_us;
    int64_t asked_us;
    /* When the first step was first advised, and when the last should end. */
    int64_t entered_us;
    int64_t due_us;
    /* On a trial, how much dearer than the cheapest the route was known to be. */
    double trial_price;
    /* It has asked from some node for the third time. */
    bool has_circled_twice;
    /* Of struct trip_step, which are none while it has no route; and of struct visit. */
    GArray *steps;
    GArray *visits;
};

/* Reference-counted. A trip that has been shared is not changed. */
struct trip *trip_new(const char *robot, const char *origin, int64_t now_us);
struct trip *trip_copy(const struct trip *trip);
struct trip *trip_ref(struct trip *trip);
void trip_unref(struct trip *trip);
size_t trip_bytes(const struct trip *trip);

/* Not if the robot is long overdue by this clock, or has yet to ask. */
bool trip_is_under_way(const struct trip *trip, int64_t now_us);

/* Whether an episode of its robot is the run of this trip, and not one that came late. */
bool trip_is_run(const struct trip *trip, const Enad__V1__Episode *episode);

/* Notes a request from the node, and drops the steps behind it, or all if it is off the route.
 * Returns whether the last request came from there too. */
bool trip_visit(struct trip *trip, const struct topology *topology, uint32_t node);

static inline struct trip_step *trip_step_at(const struct trip *trip, uint32_t index)
{
    return &g_array_index(trip->steps, struct trip_step, index);
}

static inline struct visit *trip_last_visit(const struct trip *trip)
{
    return &g_array_index(trip->visits, struct visit, trip->visits->len - 1);
}

/* What a move of an earlier memory has become; 0 if it is unknown. */
static inline uint32_t present_move(const struct topology *topology, uint32_t move)
{
    return move < topology->move_count ? canonical_move(topology, move) : 0;
}

/* The same, and 0 also if its ID has since gone to a move with another end. */
static inline uint32_t trip_step_move(const struct topology *topology, const struct trip_step *step)
{
    uint32_t move = present_move(topology, step->move);
    return topology->moves[move].to == canonical_node(topology, step->next) ? move : 0;
}

static inline double seconds_from(int64_t now_us, int64_t time_us)
{
    return (double)(time_us - now_us) / G_USEC_PER_SEC;
}
