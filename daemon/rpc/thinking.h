/* Runs the last two stages of a call: on the loop if that is cheap, and otherwise on a worker. */
#pragma once

#include "daemon/rpc/exchange.h"

/* It may be answered when this returns. */
void thinking_begin(struct exchange *exchange);

/* Each answers it, or returns false and has had no effect. The second does no planning. */
bool thinking_try_on_loop(struct exchange *exchange);
bool thinking_try_cache(struct exchange *exchange);

/* Whether a group would get a worker soon. */
bool thinking_has_room_for_group(const struct service *service);

/* Gives this plan and those behind it in its queue one short turn on a worker. Those that the turn
 * does not finish become gathered again. */
void thinking_begin_group(struct exchange *first, uint32_t count);

/* Call first in any work for libuv's threads. */
void become_worker(void);
