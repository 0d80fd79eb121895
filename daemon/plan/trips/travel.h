/* What the trips under way mean for one plan: the queues that it meets, and the trip of the robot
 * that asks, which the plan carries on. */
#pragma once

#include "daemon/plan/leg.h"
#include "daemon/plan/trips/trips.h"
#include "daemon/plan/trips/waits.h"

struct travel {
    const struct query *query;
    Enad__V1__PlanStepResponse *response;
    int64_t depart_us;
    /* The set of the nodes where the robot may stop first, and its trip if that leads to one. */
    struct ids stops;
    struct trip *old_trip;
    /* The robot's trip as the plan will leave it. NULL before the first leg, and without a name. */
    struct trip *trip;
    /* What is left of the route that the robot was on, as far as the first leg goes. */
    struct ids old_route;
    /* The action that it was advised when it last asked from this very node, or 0; and how many of
     * its seconds are taken to be over. */
    uint32_t begun_action;
    double head_start;
    /* The legs that have been followed, and their time. */
    uint32_t legs;
    double seconds;
    /* The present leg at its usual prices, and the route that it would take without queues. */
    const struct leg *leg;
    struct ids unqueued_route;
    /* All zeros until a leg needs it. */
    struct traffic traffic;
    bool has_turn;
};

/* Sets the query's travel, if trips bear on its rule. */
void travel_begin(struct travel *travel, struct query *query, Enad__V1__PlanStepResponse *response);

/* Keeps the robot's trip if the plan is finished and no dry run. */
void travel_end(struct travel *travel, bool is_finished);

/* For a plan that has yet to choose its first leg: the set of the nodes where that may end. */
void travel_head_for(const struct query *query, struct ids stops);

/* What the cost of the way to a first stop counts for: more, if the robot is on its way to another
 * or would turn back on its edge. `move` is the rest of that edge, or 0. */
double travel_weigh_start(const struct query *query, uint32_t move, uint32_t stop, double cost);

/* Takes the rest of an edge as the first step, before this leg. */
void travel_lead_in(const struct leg *leg, uint32_t move, double seconds);

/* Adds the delays of queues and of circles to an open leg, whose query becomes `delayed`. For
 * `available` see options_list. */
bool travel_delay_leg(struct leg *leg, const struct ids *available, struct query *delayed);

/* Whether the robot is on its way, so that no trial may divert it. */
bool travel_has_route(const struct query *query);

/* If the robot should keep to a route other than the cheapest, puts that in `steps` and returns its
 * first option. Otherwise returns NULL. */
const struct option *travel_keep_route(const struct leg *leg, GArray *options, GArray *steps);

/* Takes these steps as the leg's advice. */
void travel_follow(const struct query *query, const GArray *steps, bool is_new_trial);
