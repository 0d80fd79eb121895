/* The nodes from which a trip can begin: the robot's own, those of its station, or the ends of the
 * edge that it is on. */
#pragma once

#include "daemon/plan/decision.h"

struct origin {
    uint32_t node;
    /* The move that takes the robot there, or 0; the share of it that is left, and its cost. */
    uint32_t move;
    double share;
    double cost;
};

struct origins {
    /* In the order in which they win a tie. */
    struct origin *at;
    uint32_t count;
};

/* `first_stops` is the set of the nodes where the robot may stop first. If there is no origin, the
 * plan says why. */
bool origins_find(const struct query *query, struct ids first_stops, struct origins *origins,
                  struct plan *plan);

/* The nodes of a place, by name. A closed one counts only if all are closed. */
struct origins origins_among(const struct query *query, struct ids nodes);

/* Makes the move to the origin the plan's first step. The journey is the one that follows. */
bool origin_lead_in(const struct query *query, struct origins origins, const struct origin *origin,
                    struct journey journey, struct plan *plan);

/* A copy in the pool, so that ties do not depend on the order in which nodes became known. */
struct ids nodes_by_name(const struct query *query, struct ids nodes);
