/* Suggests known nodes for a name that may be a typing slip. */
#pragma once

#include "daemon/planner/query.h"

/* Returns NULL on giving up. */
Enad__V1__UnknownNode *suggest_near_names(const struct workspace *workspace, char *name);
