/* Puts a choice into words and figures for the decision log. */
#pragma once

#include "daemon/planner/option.h"

/* Sets the decision's candidates and, if there is a winner, its reason. */
void describe_choice(const struct guide *guide, const GArray *options, const struct option *winner,
                     Enad__V1__Decision *decision);
