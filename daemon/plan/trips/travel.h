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
    /* The robot's trip as the plan will leave it. NULL before the first leg, and without a name. */
    struct trip *trip;
    /* What is left of the route that the robot was on, as far as the first leg goes. */
    struct ids old_route;
    /* Its last request came from this node too. */
    bool is_polling;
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
