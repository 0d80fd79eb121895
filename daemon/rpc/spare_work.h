/* Makes a plan again in the background, so that the planner can get ahead of later requests. */
#pragma once

#include "daemon/rpc/service.h"

/* For the loop. It does nothing if a worker cannot be spared. */
void spare_work_offer(struct service *service, const Enad__V1__PlanStepRequest *request);
