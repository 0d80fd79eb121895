/* The guided rule's whole routes. They are worked out as requests need them, and kept with the
 * field in runs, since following them node by node would wait for memory at every step. */
#pragma once

#include "daemon/planner/guide.h"

enum {
    ROUTES_BYTES_PER_NODE = 3 * sizeof(uint32_t)
};

struct routes *routes_new(uint32_t node_count);
void routes_free(struct routes *routes);

/* The move that routes make at a node that has a way on and is no goal, or 0 on giving up. */
uint32_t routes_next_move(const struct guide *guide, uint32_t node);

/* Appends the moves from a node that has a way on to a goal. */
bool routes_follow(const struct guide *guide, uint32_t node, GArray *moves);

/* Call once for each request. Toward a popular goal it asks for spare time, and uses that. */
void routes_chart_ahead(const struct guide *guide);
