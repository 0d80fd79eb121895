/* Times a route that the caller has chosen. */
#pragma once

#include "daemon/plan/workspace.h"

bool estimate_route(const struct workspace *workspace,
                    const Enad__V1__EstimateRouteRequest *request,
                    Enad__V1__EstimateRouteResponse *response);
