/* Which nodes can be reached at all, whatever the cost. */
#pragma once

#include "daemon/route/network.h"

/* Which moves a search may follow. */
enum move_kind {
    ANY_MOVE,
    ACTIVE_MOVE,
    OPEN_MOVE,
};

struct spread {
    enum move_kind kind;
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

bool reach_can_pass(const struct network *network, enum move_kind kind, uint32_t move);

/* Fills `reached`, which is empty or NULL, nearest first. */
void reach_spread(const struct network *network, struct spread spread, struct ids sources,
                  GArray *reached);
