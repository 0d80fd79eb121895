/* Tells a reply, and so its decision, of the queues that a plan saw. */
#pragma once

#include "daemon/plan/query.h"

/* With those of the query's delays that lie on the moves of the route, or of the one passed over.
 */
void queue_list_extend(const struct query *query, struct ids route, struct ids passed_over,
                       Enad__V1__PlanStepResponse *response);
