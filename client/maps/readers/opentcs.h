/* What reading an openTCS model has in common with writing costs into it. A routing group is ""
 * for the vehicles that name none. */
#pragma once

#include "client/formats/documents/fields.h"

/* The names of a path's properties, before the group. */
#define FORWARD_COST "tcs:routingCostForward"
#define REVERSE_COST "tcs:routingCostReverse"

/* The groups of the model's vehicles and of its paths' costs, in order of appearance. */
GPtrArray *opentcs_groups(GError **problem, const Value *model);

const char *opentcs_vehicle_type(const char *group);

/* In metres a second. A path has a second edge if this is not 0. */
double opentcs_reverse_speed(GError **problem, const Value *path);

/* Whether a cost property keeps its group off the path. */
bool opentcs_cost_bars(const Value *property);
