/* Holds the newest trips against the arrival times that enad gives from earlier episodes alone. */
#pragma once

#include "daemon/plan/workspace.h"
#include "daemon/report/periods.h"

/* The period is the selection's. Returns NULL if no trip can be judged. */
Enad__V1__ArrivalCheck *check_arrivals(const struct workspace *workspace,
                                       const struct selection *selection,
                                       const struct period *period);
