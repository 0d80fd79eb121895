/* The episodes behind each step of a route that the default rule has chosen. */
#pragma once

#include "daemon/evidence/votes.h"

struct citation {
    struct evidence evidence;
    /* Whose episodes they are. */
    enum layer layer;
    /* NOWHERE if they reach a goal, or if there are none. Otherwise the farthest node of the route
     * that any episode reached after the action. */
    uint32_t subgoal;
    /* The tries of the action that count. */
    struct ids moves;
};

struct route_reader {
    const struct selection *selection;
    const struct marks *marks;
    const struct votes *votes;
    struct pool *pool;
    /* The nodes after the start. */
    struct ids route;
    /* Per node, 1 + its place in the route, or 0. Every goal has the last place. */
    uint32_t *places;
    /* From the sequence number of each long episode that has been read to a table, from each of its
     * moves to the farthest place after it. So a route takes time in proportion to its length. */
    GHashTable *long_episodes;
};

/* The route's moves stay marked until the reader is cleared. */
struct route_reader route_reader_new(const struct selection *selection, const struct marks *marks,
                                     const struct votes *votes, struct ids route,
                                     struct pool *pool);
void route_reader_clear(struct route_reader *reader);

/* For the move that leads to the route's node of this index. It cites the first of these that
 * exists: preferred votes, any votes, a subgoal among the preferred episodes, one among all. */
struct citation cite_step(struct route_reader *reader, uint32_t index, uint32_t move,
                          size_t max_terms);
