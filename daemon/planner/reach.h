/* Which nodes can be reached at all, whatever the cost. */
#pragma once

#include "daemon/planner/guide.h"

/* Which moves a search may follow. */
enum passage {
    ANY_MOVE,
    ACTIVE_MOVE,
    OPEN_MOVE,
};

struct search {
    enum passage passage;
    enum {
        FORWARD,
        BACKWARD
    } direction;
    /* Per node. The search enters only those that are 0, and sets them to `mark`. */
    uint8_t *marks;
    uint8_t mark;
};

struct reached {
    uint32_t node;
    uint32_t steps;
};

/* These need only the guide's query and graph. */
bool reach_can_pass(const struct guide *guide, enum passage passage, uint32_t move);

/* Fills `reached`, which is empty or NULL, nearest first. */
void reach_spread(const struct guide *guide, struct search search, struct ids sources,
                  GArray *reached);
