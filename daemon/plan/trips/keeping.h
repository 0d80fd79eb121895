/* When a robot keeps to the route that it is on, and what it pays for a way that led it in a
 * circle.
 */
#pragma once

#include "daemon/plan/leg.h"
#include "daemon/plan/trips/trip.h"

/* The moves of the trip's steps from the leg's start to a goal, or from the end of `move` if the
 * robot is in the middle of one. None unless all are open. */
struct ids keeping_find_route(const struct trip *trip, uint32_t move, const struct leg *leg);

/* How much more than the cost to go a robot pays that keeps to these moves. */
double keeping_excess(const struct policy *policy, struct ids moves);

/* By how much another way must be cheaper, if the part in which it differs has this cost. */
double keeping_margin(const struct trip *trip, const struct query *query, double cost,
                      bool turns_back);

/* `options` and `steps` hold the cheapest choice. If the robot's route is another and should be
 * kept, they become that, and its first option is returned. It also updates the trip's trial. */
const struct option *keeping_choose(struct trip *trip, const struct leg *leg, struct ids route,
                                    GArray *options, GArray *steps);

/* Adds a struct delay for each action that has led the robot in a circle, and names them. */
void keeping_price_circles(const struct trip *trip, const struct query *query, GArray *delays,
                           Enad__V1__PlanStepResponse *response);
