/* Runs the last two stages of a call: on the loop if all that it needs is at hand, and otherwise on
 * a worker. */
#pragma once

#include "daemon/rpc/exchange.h"

/* It may be answered when this returns. */
void reading_begin(struct exchange *exchange);

/* Answers it, or returns false and has had no effect. */
bool reading_try_on_loop(struct exchange *exchange);
