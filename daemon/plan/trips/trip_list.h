/* Describes the trips under way. */
#pragma once

#include "daemon/plan/workspace.h"

/* One page, of the trips whose serials are at least `first`. */
void trip_list_fill(const struct workspace *workspace, const Enad__V1__ListTripsRequest *request,
                    uint64_t first, Enad__V1__ListTripsResponse *response);
