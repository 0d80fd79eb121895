/* The paper's choice: the largest utility wins, with no guarantee of arrival. */
#pragma once

#include "daemon/paper/terms.h"
#include "daemon/route/option.h"

struct paper_walk {
    const struct paper_query *query;
    const struct network *network;
    struct ids goals;
    /* A whole route follows the authors' notebooks: it takes an action that ends in a goal if there
     * is one, and no action twice. A leg of a tour enters no node twice. */
    bool is_whole_route;
    bool is_tour;
};

/* Weighs the actions at the start, and returns the winner, or NULL without evidence. For
 * `available` see options_list. `untried_ends` are the nodes that the robot can reach by actions
 * that no episode took. */
const struct option *paper_choose(const struct paper_walk *walk, uint32_t node,
                                  const struct ids *available, struct ids untried_ends,
                                  GArray *options);

/* Extends a route of options, which has its first step, until it arrives or gets stuck. */
void paper_complete_route(const struct paper_walk *walk, GArray *route);
