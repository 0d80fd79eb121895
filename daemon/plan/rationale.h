/* Puts a choice into words and figures for the decision log. */
#pragma once

#include "daemon/plan/query.h"
#include "daemon/route/option.h"

/* Sets the decision's candidates and, if there is a winner, its reason. */
void describe_choice(const struct query *query, const struct barriers *barriers,
                     const GArray *options, const struct option *winner,
                     Enad__V1__Decision *decision);
