/* What is closed to one request. */
#pragma once

#include "daemon/planner/query.h"

/* Sets the query's closures, regions, blocked moves and vetoes. */
void barriers_raise(struct query *query);

bool barriers_close_node(const struct query *query, uint32_t node);

/* For a move that no episode made, and whose action would be named after its end. */
bool barriers_close_untried(const struct query *query, uint32_t from, uint32_t to);

/* These say whether one kind of barrier closes a node or a move. */
Enad__V1__NodeAttribute *barriers_find_excess(const struct query *query, uint32_t node);
bool barriers_forbid_action(const struct query *query, uint32_t action);
bool closure_stops_move(const struct query *query, const struct closure *closure, uint32_t move);

static inline bool closure_closes_node(const struct closure *closure, uint32_t node)
{
    return closure->node == node && node != NOWHERE && !closes_edge(closure->record);
}
