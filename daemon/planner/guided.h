/* The guided rule: the vote, among the actions that make progress. */
#pragma once

#include "daemon/planner/option.h"

/* Weighs the actions at a node that is no goal, and returns the winner or NULL. */
const struct option *guided_choose(const struct guide *guide, uint32_t node, bool now,
                                   GArray *options);
