/* Counts and times the calls. Only the loop touches it. */
#pragma once

#include "daemon/base/histogram.h"

struct metrics *metrics_new(void);
void metrics_free(struct metrics *metrics);

/* `field` is the call's number in Request, or 0 if it was none. `error` may be NULL. */
void metrics_count_call(struct metrics *metrics, uint32_t field, const GError *error,
                        int64_t microseconds);
void metrics_count_no_route(struct metrics *metrics, Enad__V1__Cause cause);
