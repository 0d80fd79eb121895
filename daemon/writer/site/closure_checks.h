/* Refuses a new map that may leave a closure on another place, or on nothing. */
#pragma once

#include "daemon/writer/site/matching.h"
#include "daemon/writer/working_copy.h"

/* `draft` is as for matching_find. */
bool closure_checks_pass(const struct working_copy *working, const struct site_map *draft,
                         const struct matching *matching, const Enad__V1__LoadMapRequest *request,
                         GError **error);
