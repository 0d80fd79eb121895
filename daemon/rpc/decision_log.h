/* Numbers decisions and passes them to the writer in the background. */
#pragma once

#include "daemon/plan/plan.h"
#include "daemon/rpc/service.h"

struct decision_log *decision_log_new(struct service *service);
void decision_log_close(struct decision_log *log);

/* Returns the decision's ID. */
uint64_t decision_log_add(struct decision_log *log, const struct plan *plan,
                          const struct memory *memory);

/* Jobs submitted after this find every decision so far. */
void decision_log_flush(struct decision_log *log);

uint32_t decision_log_unflushed(const struct decision_log *log);
uint64_t decision_log_lost(const struct decision_log *log);
