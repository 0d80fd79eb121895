/* All that a decision's citations depend on besides the episodes and the request. It is given in
 * moves, so it holds whatever happens to the site later. A move's ID goes to another only once all
 * episodes that made it are forgotten, and later episodes play no part in a past decision. */
#pragma once

#include "daemon/base/ids.h"

enum basis_part {
    BASIS_ACTION,
    BASIS_END,
    BASIS_GOAL,
    BASIS_BLOCKED,
    BASIS_PART_COUNT,
};

struct basis {
    struct ids moves[BASIS_PART_COUNT];
};
