/* What is closed to one request, and why. */
#pragma once

#include "daemon/planner/query.h"

/* Sets the query's regions, blocked moves and vetoes. */
void barriers_raise(struct query *query);

bool barriers_close_node(const struct query *query, uint32_t node);

/* Why a vetoed action is closed, with the episode behind that. */
Enad__V1__Veto *barriers_describe(const struct query *query, uint32_t action);

/* Such a veto as a clause that follows the action's name. */
char *barriers_word(const struct query *query, const Enad__V1__Veto *veto);

#define VETO(kind) ENAD__V1__VETO_KIND__VETO_KIND_##kind
