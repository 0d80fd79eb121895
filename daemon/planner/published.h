/* The paper's rules: the largest utility wins, with no guarantee of arrival. */
#pragma once

#include "daemon/planner/evidence.h"
#include "daemon/planner/option.h"

/* Weighs the actions at the request's node. `*winner` is NULL without evidence. */
bool published_choose(const struct guide *guide, GArray *options, const struct option **winner);

/* Extends a route of options, which has its first step, until it arrives or gets stuck. */
bool published_complete_route(const struct guide *guide, GArray *route);

bool published_cite(const struct query *query, struct claim *claim, size_t max_terms,
                    struct evidence *evidence);
