/* The guided rule: the vote, among the actions that make progress. */
#pragma once

#include "daemon/planner/option.h"

/* Weighs the actions at a node that is no goal, and returns the winner or NULL. */
const struct option *guided_choose(const struct guide *guide, uint32_t node, bool now,
                                   GArray *options);

/* The move that routes make at a node that has a way on and is no goal, or 0 on giving up. */
uint32_t guided_next_move(const struct guide *guide, uint32_t node);

/* Appends the moves from a node that has a way on to a goal. */
bool guided_complete_route(const struct guide *guide, uint32_t node, GArray *moves);
