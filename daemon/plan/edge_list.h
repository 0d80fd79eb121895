/* Reports what has been learnt about each action. */
#pragma once

#include "daemon/plan/workspace.h"

/* Lists a page from the map's edge, or else the action, with the number `first`. */
bool list_edges(const struct workspace *workspace, Enad__V1__Context *context, uint64_t first,
                Enad__V1__ListEdgesResponse *response);
